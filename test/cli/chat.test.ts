import { expect, test } from 'vitest';
import { TeamWorld } from '../support/team-world.js';
import { expectRefusal, LOGGED_OUT, writes } from '../support/world.js';

const chat = (world, input, ...options) => world.start(['chat', ...options], { input }).done;

test('piped lines, as Windows saves them, are turns; and --resume goes on', async () => {
  const world = new TeamWorld({
    lead: ['Asking.\n@ann write\nit', '\x1b]52;c;eA==\x07\x1b[2JDone\r\x9b1m\u202e', 'Again'],
    ann: ['Written', 'Direct'],
  });
  const input = '\ufeffHello\r\n\r\n@Ann you there?\r\n/status\r\nEXIT\r\nNever\r\n';
  const { code, stdout, stderr } = await chat(world, input, ...world.flags, '--task-id', 'c');
  expect([code, stderr]).toEqual([0, '']);
  expect(stdout).toBe(`You(lead)> Hello
[lead] Asking.
lead → ann: write it
[ann] Written
[lead] Done
You(lead)> @Ann you there?
[ann] Direct
You(lead)> /status
member  state  turns  used                 messages sent
you                                        1 to lead, 1 to ann
lead    idle   2      220 tokens, $0.0012  1 to ann
ann     idle   2      220 tokens, $0.0012  -
You(lead)> EXIT
To go on: subagent-cli chat --resume c
`);
  expect((await chat(world, 'More', '--resume', 'c')).stdout).toMatch(/^You\(lead\)> More\n\[lead\] Again\n/);
  expect(world.starts('lead')[2]).toMatchObject({ prompt: 'More', args: expect.arrayContaining(['--resume']) });
  expect((await world.json('wait')).tasks).toEqual([]);
});

test('a failure ends the turn and not the chat, and /resume goes on with it', async () => {
  const world = new TeamWorld({ lead: [LOGGED_OUT, 'Back'], ann: ['First'] });
  const { code, stdout } = await chat(world, '@ann hi\n@nobody hi\n/resume\n', ...world.flags);
  expect(stdout).toMatch(
    /\[ann\] First\n.*nobody is no member.*\[lead\] failed \(auth\).*\/resume\n.*\[lead\] Back\n/s,
  );
  expect([code, world.prompts('lead')[0]]).toEqual([1, expect.stringMatching(/^@nobody hi/)]);
});

test('it needs no team, and refuses in JSON before the first prompt', async () => {
  const world = new TeamWorld({ lead: ['One', 'Two'], ann: [] });
  expect((await chat(world, 'a\nb\n', '--agent', 'lead', '--task-id', 'c')).stdout).toContain('[lead] Two');
  expect(world.prompts('lead')).toEqual(['a', 'b']);
  expectRefusal(await world.cli('chat', '--team', 'nobody'), 'agent_not_found', /nobody/);
  expectRefusal(await world.cli('chat', '--resume', 'gone'), 'task_not_found', /gone/);
  expectRefusal(await world.cli('chat', '--resume', 'c', '--access', 'full'), 'invalid_usage', /keeps its --access/);
});

test("the chat's id means its latest turn, and --model its lead alone", async () => {
  const world = new TeamWorld({ lead: ['One', 'Two\n[ann] I agree'], ann: [writes({ a: 'x' })] }).repository();
  const first = await chat(world, 'a\nb\n', ...world.flags, '--worktree');
  const [, id] = /--resume (\S+)\n$/.exec(first.stdout);
  expect([(await world.json('result', id)).result, first.stdout]).toEqual([
    'Two\n[ann] I agree',
    expect.stringContaining('Two\n  [ann]'),
  ]);
  const { stdout } = await chat(world, '@ann c\n', '--resume', id, '--model', 'small');
  expect(stdout).toMatch(new RegExp(`ann changed a\n.*subagent-cli apply ${id}\n.*--resume ${id}\n$`));
  expect(world.starts('ann')[0].args.join()).not.toContain('small');
  expect((await world.json('apply', id)).changed_files).toEqual(['a']);
});

test('/resume takes options, and a new line cancels a turn that is held', async () => {
  const world = new TeamWorld(
    { lead: ['@ann a', '@ann b', 'Done', '@bob c', 'Other'], ann: ['Did'], bob: [] },
    { bob: { approval: true } },
  );
  const input = 'go\n/resume --max-hops 2\nnext\nother\n';
  const { stdout } = await chat(world, input, ...world.flags, '--max-hops', '1');
  expect(stdout).toMatch(
    /\/resume --max-hops N\n.*\[lead\] Done\n.*held \(approval\).*held is cancelled\n\[lead\] Other/s,
  );
  expect((await world.json('status')).filter(({ status }) => status === 'held')).toEqual([]);
});
