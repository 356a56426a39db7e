import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isAlive, kill, pidIn } from '../support/processes.js';
import {
  BUNDLE,
  eventually,
  expectRefusal,
  HANG,
  LOGGED_OUT,
  StandInWorld,
  verdict,
  writes,
} from '../support/world.js';

const FINDING = { file: 'a', line: 1, severity: 'high', summary: 'It drops the last row' };
const CHECK = 'cat a; grep -q right a';

test("a failed check goes back to the author's session with its output, and runs again", async () => {
  const world = new StandInWorld();
  world.script('t', writes({ a: 'wrong value' }), writes({ a: 'right' }, 'Mended'));
  const { code, json } = await world.cli('run', '--task-id', 't', '--verify', CHECK, '--', 't');
  expect([code, json.result, json.usage.input_tokens]).toEqual([0, 'Mended', 200]);
  expect(json.attempts).toEqual([
    { agent: 'claude', status: 'failed', error: 'check_failed', cause: 'verify' },
    { agent: 'claude', status: 'completed' },
  ]);
  const [first, second] = world.starts('t');
  expect(first.args.join(' ')).toContain(`Bash(${CHECK})`);
  expect(second).toMatchObject({
    args: expect.arrayContaining(['--resume', 't']),
    prompt: expect.stringContaining('wrong value'),
  });
  expect((await world.events('t')).filter(({ step }) => step).map(({ text }) => text)).toEqual([
    'wrong value',
    'right',
  ]);
});

test('after --retries it fails, and `resume` gives as many again; a check that cannot start is not retried', async () => {
  const world = new StandInWorld();
  const { code, json } = await world.run('t', writes({ a: 'wrong' }), '--verify', CHECK, '--retries', '1');
  expect([code, world.starts('t').length]).toEqual([1, 2]);
  expect(json).toMatchObject({
    error: 'check_failed',
    cause: 'verify',
    detail: expect.stringMatching(/status 1:\nwrong/),
    result: 'Done',
  });
  await world.follow(`${json.action} --wait`);
  expect(world.starts('t').map(({ prompt }) => prompt.includes('failed the check'))).toEqual([false, true, true, true]);
  expect((await world.run('u', writes({}), '--verify', 'no-such-program')).json.cause).toBe('setup');
  expect((await world.json('resume', 'u', '--verify', 'true', '--wait')).status).toBe('completed');
  expect(world.starts('u')).toHaveLength(1);
});

test('a check gets no model key, its output is masked, and an item is never read as code', async () => {
  const world = new StandInWorld();
  const env = { ANTHROPIC_API_KEY: 'sk-model-0123456789', GH_TOKEN: 'ghp_0123456789ab' };
  const check = 'echo "[$ANTHROPIC_API_KEY$GH_TOKEN] $MY_TOKEN" {item}; exit 1';
  const args = [
    'run',
    '--each-line',
    '-',
    '--verify',
    check,
    '--retries',
    '0',
    '--env',
    'MY_TOKEN=own-0123456789',
    '--',
    'x',
  ];
  const { json } = await world.call(args, { env, input: '$(touch ran); "' });
  expect([json.tasks[0].detail.split('\n')[1], world.read('ran')]).toEqual(['[] [masked] $(touch ran); "', undefined]);
  expectRefusal(
    await world.call(['run', '--verify', 'true', '--', 'x'], { env: { SUBAGENT_ACCESS: 'edit' } }),
    'invalid_usage',
    /--verify/,
  );
});

test.each(['--worktree', '--in-place'])(
  'a reviewer sees the whole diff, read-only, in the same place (%s)',
  async (place) => {
    const world = new StandInWorld().repository({ a: 'old\n' });
    const long = Array.from({ length: 20_000 }, (_, index) => `line ${index}\n`).join('');
    world.script(
      't',
      writes({ a: 'first\n', long, '.gitattributes': '* -diff\n' }),
      writes({ a: 'second\n' }, 'Mended'),
    );
    world.script('Review', verdict('request_changes', FINDING), verdict('approve'));
    const { json } = await world.cli('run', '--review', 'codex', '--verify', 'true', place, '--', 't');
    expect(json).toMatchObject({
      status: 'completed',
      result: 'Mended',
      session_id: 't',
      review: { agent: 'codex', verdict: 'approve' },
    });
    expect(world.starts('t')[1].prompt).toContain('a:1 (high) It drops the last row');
    const [, second] = world.starts('Review');
    expect(second).toMatchObject({ cwd: world.starts('t')[0].cwd, args: expect.arrayContaining(['read-only']) });
    expect(second.prompt).toMatch(/-old\n\+second\n.*\+line 0\n.*\+line 19999\n/s);
  },
);

test.each([
  ['crashes', [{ exit: 1 }], 1],
  ['only chats', [{ answer: 'Looks good, I approve' }], 2],
  ['is logged out', LOGGED_OUT, 1],
])('a reviewer that %s is no approval, and `resume` asks again without the author', async (_, steps, tries) => {
  const world = new StandInWorld().repository();
  world.script('Review', steps);
  const { code, json } = await world.run('t', writes({ a: 'a' }), '--review', 'claude', '--apply');
  expect([code, json.cause, json.applied, world.read('a'), world.starts('Review').length]).toEqual([
    1,
    'review',
    false,
    undefined,
    tries,
  ]);
  expect(json.detail).toContain('no verdict');
  world.script('Review', verdict('approve'));
  expect(await world.json('resume', 't', '--wait', '--review', 'codex')).toMatchObject({
    status: 'completed',
    applied: true,
    review: { agent: 'codex' },
  });
  expect([world.starts('t').length, world.read('a')]).toEqual([1, 'a']);
});

test("a reviewer counts against its own agent's cap", async () => {
  const world = new StandInWorld().repository();
  world.configure('agents:\n  codex: { max_parallel: 1 }\n');
  const alone = `mkdir '${world.path('busy')}' && sleep 0.2 && rmdir '${world.path('busy')}'`;
  world.script('Review', [{ shell: alone }, ...verdict('approve')]);
  expect((await world.plan(['a', 'b', 'c', 'd'], '--review', 'codex')).json.counts).toEqual({ completed: 4 });
});

test('a hanging check shows in `status`, and ends with a cancel or a timeout', async () => {
  const world = new StandInWorld();
  const check = 'echo waiting; echo $$ >pid; exec sleep 300';
  const { pid } = (await world.run('t', writes({}), '--verify', check, '--bg')).json;
  await eventually(async () => expect((await world.json('status', 't')).activity).toBe('verify: waiting'));
  const sleeper = await pidIn(join(world.cwd, 'pid'));
  await kill(pid);
  expect([(await world.json('cancel', 't')).status, isAlive(sleeper)]).toEqual(['cancelled', false]);
  expect(await world.json('resume', 't', '--timeout', '1', '--wait')).toMatchObject({ error: 'timeout' });
  expect(world.starts('t')).toHaveLength(1);
});

test('a killed supervisor leaves a task unchecked and held, never completed', async () => {
  const world = new StandInWorld().repository();
  const { pid } = await world.begin('t', [], writes({ a: 'a' }), '--verify', 'test -f a', '--apply');
  await kill(pid);
  world.go('t');
  expect(await world.outcome('t')).toMatchObject({ status: 'held', held_for: 'resume', changed_files: ['a'] });
  expect(await world.json('resume', 't', '--wait')).toMatchObject({ status: 'completed', applied: true });
  expect([world.starts('t').length, world.read('a')]).toEqual([1, 'a']);
});

test('a group of 200 whose supervisor is killed is held, and `resume` runs each task once', async () => {
  const world = new StandInWorld();
  world.configure(
    `agents:\n  sh: { command: [sh, -c, "read n; [ $n -lt 20 ] || until [ -f go ]; do sleep 0.1; done; echo $n | tee -a ran"] }\n`,
  );
  const numbers = Array.from({ length: 200 }, (_, index) => index);
  const { pid } = await world.json(
    'sh',
    'run',
    '--bg',
    '--task-id',
    'g',
    '--each-line',
    world.write('items', numbers.join('\n')),
    '--',
    '{item}',
  );
  await eventually(async () =>
    expect((await world.json('status', 'g')).counts).toEqual({ completed: 20, running: 8, queued: 172 }),
  );
  await kill(pid);
  world.write('go', '');
  const { code, json } = await world.cli('wait', 'g');
  expect([code, json.counts.completed + json.counts.held, json.counts.held >= 172]).toEqual([3, 200, true]);
  expect((await world.follow(`${json.action} --wait`)).json.counts).toEqual({ completed: 200 });
  expect(
    world
      .read('ran')
      .trim()
      .split('\n')
      .map(Number)
      .sort((a, b) => a - b),
  ).toEqual(numbers);
});

test('an approval outlives its supervisor', async () => {
  const world = new StandInWorld();
  const { task_id } = await world.json('run', '--approval', '--', 'x');
  const owner = () => JSON.parse(world.stateFiles()[`groups/${task_id}/owner-1`]);
  await kill(owner().identity.pid);
  expect((await world.json('approve', task_id, '--wait')).status).toBe('completed');
});

test('groups within a group do not deadlock', async () => {
  const world = new StandInWorld();
  world.configure('max_parallel: 2\n');
  world.write('items', 'a\nb\nc');
  world.script('outer', [
    { shell: `'${process.execPath}' '${BUNDLE}' run --each-line items -- inner` },
    { answer: 'ok' },
  ]);
  expect((await world.json('run', '--each-line', 'items', '--', 'outer')).counts).toEqual({ completed: 3 });
  expect(world.starts('inner')).toHaveLength(9);
});

test('a cancel keeps the work of a worktree, which only --force applies', async () => {
  const world = new StandInWorld().repository();
  await world.begin('t', [{ write: ['a', 'half'] }], [HANG], '--worktree');
  expect(await world.cli('apply', 't', '--force')).toMatchObject({ code: 3, json: { applied: false } });
  expect((await world.json('cancel', 't')).changed_files).toEqual(['a']);
  expect(await world.cli('apply', 't')).toMatchObject({
    code: 1,
    json: { applied: false, detail: expect.stringContaining('t is cancelled') },
  });
  expect([(await world.json('apply', 't', '--force')).applied, world.read('a')]).toEqual([true, 'half']);
});

test('a capped author that comes back from review does not wait for its own queued neighbour', async () => {
  const world = new StandInWorld().repository();
  world.configure('max_parallel: 1\nagents:\n  claude: { max_parallel: 1 }\n');
  world.script('Review', verdict('request_changes', FINDING), verdict('approve'));
  expect((await world.plan(['a', 'b', 'c'], '--review', 'codex')).json.counts).toEqual({ completed: 3 });
  await eventually(() => expect(world.heldSlots()).toEqual([]));
});

test('an item is one word in any quotes, the agent may run that command, and a glob can name folders', async () => {
  const world = new StandInWorld();
  for (const name of ['app/(a)[id]é/page', 'app/file']) world.write(name, 'x');
  const verify = `test -d '{item}' && test -f "$(pwd)/{item}/page" && test -f '{item}/page'`;
  const run = (check) => world.cli('run', '--each', 'app/*/', '--verify', check, '--retries', '0', '--', 'hi');
  expect((await run(verify)).json.tasks).toMatchObject([{ item: 'app/(a)[id]é', status: 'completed' }]);
  const [{ prompt, args }] = world.starts('hi');
  for (const text of [prompt, args.join()]) expect(text).toContain("test -d 'app/(a)[id]é' && ");
  for (const script of ["node -e 'require({item})'", 'sh -c "wc {item}"', 'test -d "$(dirname "{item}")"'])
    expectRefusal(await run(script), 'invalid_usage', /read as code/);
});
