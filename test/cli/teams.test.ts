import { expect, test } from 'vitest';
import { TeamWorld } from '../support/team-world.js';
import { eventually, expectRefusal, HANG, LOGGED_OUT, UP, verdict, writes } from '../support/world.js';

const after = (mark, answer) => [{ until: mark }, { answer }];

test('messages go out together, replies come back together, and each member keeps one session', async () => {
  const world = new TeamWorld({
    lead: ['Plan.\n@ann write\nit well\n@bob think', '@ann again', 'All done'],
    ann: [[{ mark: 'ann-up' }, ...after('bob-up', 'Written')], '@bob review mine', 'Reviewed twice'],
    bob: [[{ mark: 'bob-up' }, ...after('ann-up', 'Thought')], 'Fine'],
  });
  const { code, json } = await world.team('--access', 'read');
  expect(json).toMatchObject({ group_id: 'team', status: 'completed', result: 'All done', hops: 4 });
  expect([code, json.counts, json.usage.cost_usd]).toEqual([0, { completed: 5 }, 0.0048]);
  expect(json.tasks.map(({ from, member, result }) => [from, member, result])).toEqual([
    [undefined, 'lead', undefined],
    ['lead', 'ann', 'Written'],
    ['lead', 'bob', 'Thought'],
    ['lead', 'ann', 'Reviewed twice'],
    ['ann', 'bob', 'Fine'],
  ]);
  const [lead, ann] = [world.prompts('lead'), world.prompts('ann')];
  expect(lead[0]).toMatch(/^The goal\n\nYou are lead.*- ann.*- bob/s);
  expect(lead[1]).toMatch(/^ann replies:\n```\nWritten\n```\n\nbob replies:\n```\nThought/);
  expect(ann[0]).toMatch(/^lead writes.*write\nit well\n\nYou are ann/s);
  expect(ann[1]).toMatch(/again$/);
  for (const name of world.names)
    expect(world.starts(name).map(({ args }) => args.includes('--resume'))).toEqual(
      world.starts(name).map((_, index) => index > 0),
    );
  const events = await world.events('team');
  expect(events.filter(({ type }) => type === 'started')).toHaveLength(8);
  expect((await world.json('wait')).tasks).toEqual([]);
  expect(await world.json('cleanup')).toEqual({ cleaned: 5 });
});

test('a member may ask the one that waits for it', async () => {
  const world = new TeamWorld({ lead: ['@ann do it', 'Port 80', 'Done'], ann: ['@lead which port?', 'Did it'] });
  expect((await world.team()).json).toMatchObject({ status: 'completed', result: 'Done', hops: 2 });
  expect(world.prompts('ann')[1]).toContain('lead replies:\n```\nPort 80');
});

test('writers take turns in one folder, and the reply has all their changes', async () => {
  const slowly = (file) => [{ sleep: 150 }, ...writes({ [file]: 'x\n' })];
  const world = new TeamWorld({
    lead: ['@ann a\n@bob b', 'Done'],
    ann: [slowly('a')],
    bob: [slowly('b')],
  }).repository();
  const { json } = await world.team();
  expect([json.changed_files, world.peak()]).toEqual([['a', 'b'], 1]);
  expect(world.prompts('lead')[1]).toContain('It changed: ["a"]');
  expect((await world.json('result', json.tasks[0].task_id, '--diff')).diff).toMatch(/b\/a\n.*b\/b\n/s);
});

test('a member that fails is reported each time, and the team goes on', async () => {
  const world = new TeamWorld({ lead: ['@ann a', '@ann b', 'Did it myself'], ann: [LOGGED_OUT] });
  const { code, json } = await world.team();
  expect(json).toMatchObject({ status: 'completed', result: 'Did it myself', counts: { failed: 2, completed: 1 } });
  expect([code, json.warnings]).toEqual([0, [expect.stringContaining('ann failed')]]);
  expect(world.prompts('lead')[2]).toMatch(/^ann failed \(auth\): .*Please log in/);
  expectRefusal(await world.cli('resume', json.tasks[0].task_id), 'invalid_usage', /has been told/);
  expect((await world.json('resume', 'team', '--wait')).status).toBe('completed');
  expect(world.turns()).toEqual({ lead: 3, ann: 2 });
});

test('a lead that fails is resumed with the replies, which are not asked for again', async () => {
  const world = new TeamWorld({ lead: ['@ann a', LOGGED_OUT, 'Done'], ann: ['Did a'] });
  const { code, json } = await world.team();
  expect([code, json.status, json.cause]).toEqual([1, 'failed', 'auth']);
  expect((await world.json('resume', 'team', '--wait')).result).toBe('Done');
  expect([world.turns(), world.prompts('lead')[2]]).toEqual([{ lead: 3, ann: 1 }, expect.stringContaining('Did a')]);
});

test('--max-hops ends a loop at any depth, and resume goes on from there', async () => {
  const world = new TeamWorld({
    lead: ['@ann ping', '@ann ping', 'Enough'],
    ann: ['@lead pong', '@lead pong', 'Fine'],
  });
  const { code, json } = await world.team('--max-hops', '3');
  expect(json).toMatchObject({ status: 'failed', error: 'agent_failed', cause: 'max_turns', hops: 3 });
  expect([code, world.turns()]).toEqual([1, { lead: 2, ann: 2 }]);
  const resumed = await world.follow(`${json.action.replace(/.*: /, '').replace(/N$/, '4')} --wait`);
  expect(resumed.json).toMatchObject({ status: 'completed', result: 'Enough', hops: 4 });
});

test('the default is 30 hops', async () => {
  const world = new TeamWorld({ lead: ['@ann again'], ann: ['Yes'] });
  expect((await world.team()).json).toMatchObject({ cause: 'max_turns', hops: 30 });
});

test('--max-cost stops a team, counts its follow-ups, and can be raised', async () => {
  const world = new TeamWorld({ lead: ['@ann a', '@ann b', 'Done'], ann: ['Did it'] });
  const { json } = await world.team('--max-cost', '0.0015');
  expect([json.cause, world.turns()]).toEqual(['budget', { lead: 2, ann: 1 }]);
  expect((await world.json('resume', 'team', '--max-cost', '0.0029', '--wait')).result).toBe('Done');
  expect(world.turns()).toEqual({ lead: 3, ann: 2 });
  expect((await world.json('send', 'team', '--', 'More')).cause).toBe('budget');
});

test.each([
  [[], ['edit', 'read', 'edit', 'edit']],
  [
    ['--access', 'read'],
    ['read', 'read', 'read', 'read'],
  ],
  [
    ['--access', 'full'],
    ['full', 'read', 'full', 'edit'],
  ],
])("with %j a member has its own access, and never more than the team's", async (options, levels) => {
  const world = new TeamWorld(
    { lead: ['@reader @bold @plain go', 'Done'], reader: ['ok'], bold: ['ok'], plain: ['ok'] },
    { reader: { access: 'read', model: 'small' }, bold: { bypass: true }, plain: { access: 'edit' } },
  );
  const { tasks } = (await world.team(...options, '--dry-run')).json;
  expect([tasks[0], ...tasks[0].team].map(({ access }) => access)).toEqual(levels);
  await world.team(...options, '--model', 'large');
  expect(world.names.map((name) => world.starts(name)[0].env.SUBAGENT_ACCESS)).toEqual(levels);
  const models = world.names.map(
    (name) =>
      world
        .starts(name)[0]
        .args.join(' ')
        .match(/--model.(\w+)/)?.[1],
  );
  expect(models).toEqual(['large', 'small', undefined, undefined]);
});

test('a member with no sessions, or one that lost its own, is given its conversation', async () => {
  const lost = [{ silent: true }, { stderr: 'No conversation found with session ID: bob' }, { exit: 1 }];
  const world = new TeamWorld(
    { lead: ['@ann @bob first', '@ann @bob second', 'Done'], ann: [], bob: ['Bob one', lost, 'Bob two'] },
    { ann: { extends: undefined, command: [process.execPath, '-p', 'fs.readFileSync(0,"utf8").replace(/^/gm,"| ")'] } },
  );
  const { json } = await world.team();
  expect(json.counts).toEqual({ completed: 5 });
  expect(json.tasks[3].result).toMatch(
    /so far.*You were told.*first.*You answered.*Now this is new.*second.*You are ann/s,
  );
  expect(world.prompts('bob')[2]).toMatch(/first.*Bob one.*second.*You are bob/s);
});

test('status, wait and logs follow a team in the background, and cancel stops all of it', async () => {
  const world = new TeamWorld({ lead: ['@ann a', 'Done'], ann: ['@bob b', 'Did a'], bob: [[UP, HANG], 'Did b'] });
  await world.team('--bg');
  const following = world.start(['logs', 'team', '--follow']).done;
  await world.reached('up');
  expect(await world.json('status', 'team')).toMatchObject({ status: 'running', counts: { queued: 2, running: 1 } });
  expect((await world.team('--bg')).json.hops).toBe(2);
  expect((await world.cli('wait', 'team', '--any', '--timeout', '0.2')).code).toBe(3);
  expect(await world.json('cancel', 'team')).toMatchObject({ status: 'cancelled', counts: { cancelled: 3 } });
  expect((await following).stdout.match(/"finished"/g)).toHaveLength(3);
  expect([world.turns(), world.heldSlots()]).toEqual([{ lead: 1, ann: 1, bob: 1 }, []]);
  expect(await world.json('resume', 'team', '--wait')).toMatchObject({ result: 'Done', counts: { completed: 3 } });
  expect(world.turns()).toEqual({ lead: 2, ann: 2, bob: 2 });
});

test('a message that is cancelled is reported, and cleanup keeps the replies that a sender needs', async () => {
  const world = new TeamWorld({ lead: ['@ann a\n@bob b', 'Done'], ann: ['Did a'], bob: [[UP, HANG]] });
  await world.team('--bg');
  await world.reached('up');
  expect((await world.json('cleanup', '--force')).cleaned).toBe(0);
  await world.cli('cancel', (await world.json('status', 'team')).tasks.find(({ member }) => member === 'bob').task_id);
  expect((await world.cli('wait')).code).toBe(0);
  expect(world.prompts('lead')[1]).toMatch(/Did a.*bob was cancelled/s);
});

test('gates and a schema judge the whole work at the end, in one worktree under a lead that only reads', async () => {
  const world = new TeamWorld(
    {
      lead: ['@ann write', '{"n":1}', '@ann mend', '{"n":2}'],
      ann: [writes({ a: 'bad' }), writes({ b: 'good' })],
    },
    { lead: { access: 'read' } },
  ).repository();
  world.script('Review', verdict('approve'));
  const check = `"${process.execPath}" -e "fs.statSync('b')"`;
  const schema = world.write('../schema.json', { type: 'object' });
  const { json } = await world.team(
    '--access',
    'edit',
    '--apply',
    '--verify',
    check,
    '--review',
    'claude',
    '--schema',
    schema,
  );
  expect(json).toMatchObject({ applied: true, changed_files: ['a', 'b'], structured: { n: 2 } });
  expect([world.read('b'), world.prompts('Review')[0]]).toEqual(['good', expect.stringMatching(/\+bad.*\+good/s)]);
  expect(world.names.map((name) => world.starts(name)[0].env.SUBAGENT_ACCESS)).toEqual(['read', 'edit']);
});

test("a member's approval holds the team", async () => {
  const world = new TeamWorld({ lead: ['@ann a', 'Done'], ann: ['Did a'] }, { ann: { approval: true } });
  const { code, json } = await world.team();
  expect([code, json.status, world.turns().ann]).toEqual([3, 'held', 0]);
  await world.follow(json.action);
  await eventually(async () => expect((await world.json('result', 'team')).result).toBe('Done'));
});

test('send goes on with the team, in its sessions', async () => {
  const world = new TeamWorld({ lead: ['@ann a', 'One', '@ann b', 'Two'], ann: ['Did a', 'Did b', 'To you'] });
  const { tasks } = (await world.team()).json;
  expect(await world.json('send', 'team', '--', 'More')).toMatchObject({
    result: 'Two',
    hops: 1,
    usage: { cost_usd: 0.0018 },
  });
  expect((await world.json('send', tasks[1].task_id, '--', 'Direct')).result).toBe('To you');
  expect([world.prompts('lead')[2], world.prompts('ann')[2]]).toEqual(['More', 'Direct']);
});

test('each task of a plan may lead a team', async () => {
  const world = new TeamWorld({ lead: ['@ann a', 'Done'], ann: ['Did a'] });
  const tasks = [
    { id: 'first', prompt: 'Go', agent: 'lead', team: ['ann'], max_hops: 1 },
    { id: 'second', prompt: 'Quote {result:first}', agent: 'claude' },
  ];
  expect((await world.plan(tasks)).json).toMatchObject({ status: 'completed', counts: { completed: 3 } });
  expect(world.prompts('Quote')).toEqual(['Quote Done']);
});

test('a team that cannot work is refused before anything starts', async () => {
  const world = new TeamWorld({ lead: ['x'], ann: ['x'] }, { ann: { extends: 'codex' } });
  const run = (...options) => world.cli('run', '--agent', 'lead', ...options, '--', 'Go');
  expectRefusal(await run('--team', 'ann,nobody'), 'agent_not_found', /nobody/);
  expectRefusal(await run('--team', 'Lead'), 'invalid_usage', /nobody but lead/);
  expectRefusal(await run('--max-hops', '3'), 'invalid_usage', /needs --team/);
  expectRefusal(await run('--team', 'ann', '--max-cost', '1'), 'unsupported', /ann reports no cost/);
  expect(await world.json('status')).toEqual([]);
});

test('a goal that is resumed waits for a later one, which has been told what had come of it', async () => {
  const world = new TeamWorld({
    lead: ['@ann a\n@bob b', [{ mark: 'second' }, ...after('lead-go', 'Second')], 'First'],
    ann: ['Did a'],
    bob: [[UP, HANG], 'Did b'],
  });
  await world.team('--bg');
  await world.reached('up');
  await world.cli('cancel', 'team');
  await world.cli('send', 'team', '--bg', '--', 'More');
  await world.reached('second');
  expect(world.prompts('lead')[1]).toMatch(/stopped.*Did a.*bob was cancelled.*More$/s);
  await world.cli('resume', 'team');
  expect((await world.json('wait', 'team', '--timeout', '0.5')).counts).toEqual({ completed: 1, queued: 2 });
  world.go('lead');
  expect((await world.json('wait', 'team')).result).toBe('First');
});

test('a name in a list sends nothing, and the reply says so', async () => {
  const { json } = await new TeamWorld({ lead: ['- @ann do it'], ann: [] }).team();
  expect([json.hops, json.warnings]).toEqual([0, [expect.stringContaining('@ann in a list')]]);
});
