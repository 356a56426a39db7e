// What `resume`, `send`, `--resume` and fallbacks keep, and what they are given anew.
import { expect, test } from 'vitest';
import { expectRefusal, HANG, LOGGED_OUT, StandInWorld, statuses, verdict, writes } from '../support/world.js';

const lastReview = (world) => world.starts('Review').at(-1).prompt;

test("in place, a follow-up's reviewer sees the turns since the last that completed", async () => {
  const world = new StandInWorld().repository();
  world.script('Review', verdict('request_changes'), verdict('approve'));
  world.script('t', writes({ a: 'first' }), writes({}), writes({ b: 'later' }));
  await world.cli('run', '--task-id', 't', '--review', 'codex', '--retries', '0', '--', 't');
  await world.cli('send', 't', '--', 'mend');
  expect(lastReview(world)).toContain('+first');
  await world.cli('send', 't', '--', 'more');
  expect(lastReview(world).match(/^\+\w+/gm)).toEqual(['+later']);
});

test("beside another writer, a reviewer sees what the author's commands may have written", async () => {
  const world = new StandInWorld().repository({ make: 'echo generated >out' });
  world.script('Review', verdict('approve'));
  await world.begin('other');
  await world.run('t', [{ shell: 'sh make' }, { answer: 'Done' }], '--review', 'codex');
  expect(lastReview(world)).toMatch(/Another task.*\nout\n.*\+generated/s);
});

test("`run --resume` keeps the agent, the gates and the `read` of the session's task", async () => {
  const world = new StandInWorld();
  world.configure({ agents: { inside: { extends: 'claude', env: { SERVER: 'ours' } } } });
  await world.run('t', writes({}), '--agent', 'inside', '--access', 'read', '--verify', 'echo checked>>checks');
  await world.cli('run', '--resume', 't', '--', 'more');
  const [, second] = world.starts('t');
  expect([second.env.SERVER, world.read('checks').match(/checked/g).length]).toEqual(['ours', 2]);
  expect(second.args).toContain('dontAsk');
});

test('`resume` honours new options for work that waits for approval, or has passed a step', async () => {
  const world = new StandInWorld().repository();
  world.configure({ agents: { judge: { extends: 'codex', model: 'typo' } } });
  world.script('Review', [{ exit: 1 }], verdict('approve'));
  await world.run('t', writes({ a: 'a' }), '--approval', '--setup', 'echo old', '--review', 'judge');
  expect((await world.json('send', 't', '--', 'more')).action).toBe('subagent-cli approve t');
  expect((await world.json('resume', 't', '--model', 'cheap', '--wait')).held_for).toBe('approval');
  expect((await world.json('approve', 't', '--wait')).cause).toBe('review');
  world.configure({ agents: { judge: { extends: 'codex', model: 'right' } } });
  const again = ['--setup', 'echo setup>>steps', '--verify', 'echo verify>>steps'];
  expect((await world.json('resume', 't', ...again, '--wait')).status).toBe('completed');
  expect([world.read('steps').match(/\w+/g), world.starts('t').length]).toEqual([['setup', 'verify'], 1]);
  expect([...world.starts('t')[0].args, ...world.starts('Review')[1].args].join()).toMatch(/cheap.*right/s);
});

test('a task that waits for a limit stays ahead of its follow-up when it is resumed', async () => {
  const world = new StandInWorld();
  const result = { type: 'result', subtype: 'success', is_error: true, api_error_status: 429, result: 'Rate limit' };
  world.script('t', [{ say: 'Begun' }, { line: result }, { exit: 1 }], [{ answer: 'First' }], [{ answer: 'Second' }]);
  await world.cli('run', '--task-id', 't', '--on-limit', 'wait', '--bg', '--', 't');
  await expect.poll(async () => (await world.json('status', 't')).held_for, { timeout: 45_000 }).toBe('limit_reset');
  await world.cli('send', 't', '--task-id', 'next', '--bg', '--', 'more');
  await world.cli('resume', 't');
  expect((await world.json('wait', 't', 'next')).tasks.map(({ result }) => result)).toEqual(['First', 'Second']);
});

test("a fallback waits for its profile's approval, and does without a file that was moved", async () => {
  const world = new StandInWorld();
  world.configure({ agents: { dear: { extends: 'claude', approval: true } } });
  world.script('t', [{ shell: 'mv notes moved' }, ...LOGGED_OUT], [{ exit: 1 }], [{ answer: 'Done' }]);
  const options = ['--task-id', 't', '--fallback', 'dear', '--files', world.write('notes', 'x')];
  expect((await world.json('claude', 'run', ...options, '--', 't')).held_for).toBe('approval');
  expect((await world.json('approve', 't', '--wait')).cause).toBe('no_result');
  expect(await world.json('resume', 't', '--wait')).toMatchObject({ agent: 'dear', result: 'Done' });
});

test('a message to a fork that never started is a fork too', async () => {
  const world = new StandInWorld();
  await world.begin('t');
  await world.cli('send', 't', '--fork', '--task-id', 'fork', '--bg', '--', 'another way');
  await world.cli('cancel', 'fork');
  world.go('t');
  await world.cli('send', 'fork', '--', 'more');
  expect(world.starts('t').map(({ args }) => args.includes('--fork-session'))).toEqual([false, true]);
});

test('--max-cost stops at a turn that was cut off uncounted, and `cleanup` keeps what it has counted', async () => {
  const world = new StandInWorld();
  const one = ['--max-parallel', '1', '--max-cost'];
  world.script('slow', [{ shell: 'echo 1' }, { shell: 'echo 2' }, HANG]);
  world.configure({ agents: { codex: { price: { input: 1, output: 1 } } } });
  const { json } = await world.plan([{ prompt: 'slow', agent: 'codex', max_turns: 1 }, 'hi'], ...one, '5');
  expect(json.tasks.map(({ cause }) => cause)).toEqual(['max_turns', 'budget']);
  expect((await world.json('resume', json.group_id, '--wait')).counts).toEqual({ completed: 1, failed: 1 });
  const paid = await world.plan(
    ['a', 'b'].map((id) => ({ id, prompt: id })),
    ...one,
    '0.0001',
  );
  expect([statuses(paid.json), (await world.json('cleanup', 'a')).kept]).toEqual([
    { a: 'completed', b: 'failed' },
    ['a'],
  ]);
});

test("`cleanup`'s action removes no more than was asked for", async () => {
  const world = new StandInWorld().repository();
  for (const name of ['junk', 'dear']) await world.run(name, writes({ [name]: 'x' }), '--worktree');
  const { action } = await world.json('cleanup', 'junk');
  expect((await world.follow(/`([^`]*--force)`/.exec(action)[1])).json).toEqual({ cleaned: 1 });
  expectRefusal(await world.cli('status', 'junk'), 'task_not_found', /junk/);
});
