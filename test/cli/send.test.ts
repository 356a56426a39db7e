import { expect, test } from 'vitest';
import { expectRefusal, StandInWorld } from '../support/world.js';

test.each([
  ['claude', { input_tokens: 100, output_tokens: 10, cost_usd: 0.0006 }],
  ['codex', { input_tokens: 100, output_tokens: 10 }],
])('follow-ups to %s queue in order, keep folder and access, and have their own usage', async (agent, usage) => {
  const world = new StandInWorld();
  const cwd = world.folder('work', 'sub');
  await world.begin('t', [], [{ answer: 'First' }], '--agent', agent, '--read-only', '--cwd', cwd);
  expect(await world.json('send', 't', '--task-id', 'u', '--bg', '--', 'second')).toMatchObject({
    task_id: 'u',
    status: 'queued',
  });
  const third = await world.json('send', '--task-id', 't', '--bg', '--', 'third');
  world.go('t');
  const { tasks } = await world.json('wait', 't', 'u', third.task_id);
  expect(tasks).toMatchObject(Array(3).fill({ status: 'completed', session_id: 't', usage }));
  expect(world.starts('t').map((start) => [start.prompt, start.cwd])).toEqual(
    ['t', 'second', 'third'].map((prompt) => [prompt, cwd]),
  );
  expect(world.starts('t')[2].args.join(' ')).toMatch(/Read,Grep,Glob|read-only/);
  expect(world.peak()).toBe(1);
});

test('usage is left out where the turn before has been cleaned away', async () => {
  const world = new StandInWorld();
  await world.run('t', [{ answer: 'Done' }], '--agent', 'codex');
  await world.cli('cleanup', (await world.json('send', 't', '--', 'second')).task_id);
  expect(await world.json('send', 't', '--', 'third')).toSatisfy(
    ({ status, usage }) => status === 'completed' && !usage,
  );
});

test('--resume of a known session is a follow-up; --fork copies the session', async () => {
  const world = new StandInWorld();
  await world.run('t', [{ answer: 'Done' }]);
  expect((await world.json('run', '--resume', 't', '--', 'more')).usage.cost_usd).toBe(0.0006);
  await world.cli('send', 't', '--fork', '-m', 'other', '--', 'more');
  expect(world.starts('t')[2].args.join(' ')).toMatch(/--model other --resume t --fork-session$/);
});

test('a follow-up never starts afresh without its session', async () => {
  const world = new StandInWorld();
  const forgotten = [{ silent: true, stderr: 'No conversation found with session ID: t', exit: 1 }];
  await world.cli('run', '--task-id', 't', '--env', 'A=1', '--', world.script('t', [{ answer: 'Done' }], forgotten));
  expectRefusal(await world.cli('send', 't', '--', 'more'), 'invalid_usage', /--env A/);
  expect((await world.json('send', 't', '--env', 'A=1', '--', 'more')).cause).toBe('session');
  expect(world.starts('more')).toEqual([]);
  await world.run('dead', [{ silent: true, exit: 1 }]);
  expectRefusal(await world.cli('send', 'dead', '--', 'more'), 'invalid_usage', /before it had a session/);
});

test('a follow-up skips one that was cancelled in the queue, and never gets the session of a fallback', async () => {
  const world = new StandInWorld();
  await world.begin('t');
  await world.cli('send', 't', '--task-id', 'u', '--bg', '--', 'second');
  await world.cli('send', 'u', '--task-id', 'v', '--bg', '--', 'third');
  await world.cli('cancel', 'u');
  world.go('t');
  expect(await world.outcome('v')).toMatchObject({ status: 'completed', session_id: 't' });

  await world.begin(
    'f',
    [],
    [{ line: { type: 'result', is_error: true, api_error_status: 402 } }],
    '--fallback',
    'codex',
  );
  await world.cli('send', 'f', '--task-id', 'g', '--bg', '--', 'second');
  world.go('f');
  expect([(await world.outcome('g')).cause, world.starts('f').length]).toEqual(['session', 2]);
});
