import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { eventually, expectRefusal, HANG, StandInWorld } from '../support/world.js';

test('100 `run --bg` at once give 100 answers, each run once, within the cap', { timeout: 240_000 }, async () => {
  const world = new StandInWorld();
  const names = Array.from({ length: 100 }, (_, number) => `t${number}`);
  const submit = (name) =>
    world.json('run', '--bg', '--task-id', name, '--', world.script(name, [{ until: 'all-go' }, { answer: name }]));
  const statuses = (await Promise.all(names.map(submit))).map(({ status }) => status);
  expect(statuses.filter((status) => status === 'running').length).toBeLessThanOrEqual(8);
  await eventually(() => expect(world.peak()).toBe(8));
  world.go('all');
  const { code, json } = await world.cli('wait', '--max-chars', '0');
  expect([code, json.counts]).toEqual([0, { completed: 100 }]);
  expect(json.tasks.filter((task) => task.result !== task.task_id || world.starts(task.task_id).length !== 1)).toEqual(
    [],
  );
  expect(world.peak()).toBe(8);
  expect(await world.json('status', '--all')).toHaveLength(100);
  await eventually(() => expect(world.heldSlots()).toEqual([]));
});

test('max_parallel holds across projects; time in the queue is not running time', async () => {
  const world = new StandInWorld();
  world.configure('\uFEFF# saved on Windows\r\n\r\nmax_parallel: 1\r\n');
  await world.begin('first', [], [{ sleep: 4500 }, { answer: 'Done' }]);
  const { json } = await world.call(['run', '--bg', '--timeout', '4s', '--', 'hi'], { cwd: world.folder('elsewhere') });
  expect(json).toMatchObject({ status: 'queued', mode: 'background' });
  world.go('first');
  expect((await world.outcome(json.task_id)).status).toBe('completed');
  expect(world.peak()).toBe(1);
});

test('a raised cap reaches the tasks that are already queued', async () => {
  const world = new StandInWorld();
  world.configure('max_parallel: 1');
  await world.begin('first');
  await world.cli('run', '--bg', '--task-id', 'second', '--', 'hi');
  world.configure('max_parallel: 2');
  expect((await world.outcome('second')).status).toBe('completed');
});

test('a group does not pass its slots on past a lowered cap, and has none left at its end', async () => {
  const world = new StandInWorld();
  world.configure('max_parallel: 2');
  for (const name of ['a', 'b', 'c', 'd'])
    world.script(name, [{ mark: name }, { until: `${name}-go` }, { answer: name }]);
  await world.plan(
    ['a', 'b', 'c', 'd'].map((id) => ({ id, prompt: id })),
    '--bg',
    '--task-id',
    'g',
  );
  await world.reached('b');
  world.configure('max_parallel: 1');
  // The cap is read again each second.
  await sleep(1100);
  world.go('a');
  await world.outcome('a');
  await eventually(() => expect(world.heldSlots().filter((name) => name.includes('/held/'))).toHaveLength(1));
  for (const name of ['b', 'c', 'd']) world.go(name);
  expect((await world.json('wait', 'g')).counts).toEqual({ completed: 4 });
  await eventually(() => expect(world.heldSlots()).toEqual([]));
});

test('a single run gets the next slot while a group is queued', async () => {
  const world = new StandInWorld();
  world.configure('max_parallel: 1');
  await world.begin('first');
  world.script('many', [{ answer: 'One' }], [HANG]);
  await world.cli('run', '--bg', '--task-id', 'many', '--agent', 'claude,claude,claude', '--read-only', '--', 'many');
  await world.cli('run', '--bg', '--task-id', 'single', '--', 'hi');
  world.go('first');
  expect((await world.outcome('single')).status).toBe('completed');
});

test('a group has one supervisor, and its id works wherever a task id does', async () => {
  const world = new StandInWorld();
  world.script('job', [{ until: 'job-go' }, { answer: 'Done' }]);
  const started = await world.json(
    'run',
    '--bg',
    '--task-id',
    'g',
    '--agent',
    'claude,codex',
    '--read-only',
    '--',
    'job',
  );
  expect(started).toMatchObject({
    group_id: 'g',
    counts: { running: 2 },
    tasks: [{ pid: started.pid }, { pid: started.pid }],
  });
  await eventually(() => expect(world.starts('job')).toHaveLength(2));
  expect((await world.json('cancel', started.tasks[0].task_id)).status).toBe('cancelled');
  expect((await world.json('status', 'g')).counts).toEqual({ cancelled: 1, running: 1 });
  // On Windows a supervisor cannot hand a running agent over.
  if (process.platform === 'win32') world.go('job');
  await world.cli('resume', 'g');
  world.go('job');
  expect(await world.json('wait', 'g')).toMatchObject({ group_id: 'g', counts: { completed: 2 } });
  expect(world.starts('job')).toHaveLength(3);
  expect(await world.json('cleanup', 'g')).toEqual({ cleaned: 2 });
});

test("a worker's own worker has its own slots, no more access, and no workers", async () => {
  const world = new StandInWorld();
  world.configure('max_parallel: 1');
  await world.begin('parent', [], [], '--access', 'read');
  const [{ env }] = world.starts('parent');
  expect((await world.call(['run', '--', 'child'], { env })).json.status).toBe('completed');
  const [child] = world.starts('child');
  expect(child.args).toContain('Read,Grep,Glob');
  for (const wider of [['--access', 'edit'], ['--bypass'], ['--arg=--bare']]) {
    expectRefusal(await world.call(['run', ...wider, '--', 'hi'], { env }), 'invalid_usage', /worker with read access/);
  }
  expectRefusal(await world.call(['run', '--', 'hi'], { env: child.env }), 'limit_exceeded', /2 deep/);
});
