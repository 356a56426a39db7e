import { expect, test } from 'vitest';
import { expectRefusal, StandInWorld } from '../support/world.js';

test('a name is known in its repository and its worktrees; a generated id anywhere', async () => {
  const world = new StandInWorld().repository({ 'sub/a': '' });
  world.git('worktree', 'add', '-q', '../linked');
  await world.run('t1', [{ answer: 'Named' }]);
  const generated = (await world.json('run', '--', 'hi')).task_id;
  for (const cwd of [world.path('work', 'sub'), world.path('linked')]) {
    expect((await world.call(['result', 't1'], { cwd })).json.result).toBe('Named');
  }
  const cwd = world.folder('elsewhere');
  expectRefusal(await world.call(['result', 't1'], { cwd }), 'task_not_found', /t1/);
  expect((await world.call(['result', generated], { cwd })).json.result).toBe('Hello');
  expect((await world.call(['status'], { cwd })).json).toEqual([]);
});

test('names that differ in case are different tasks', async () => {
  const world = new StandInWorld();
  await world.cli('run', '--task-id', 'con', '--', world.script('lower', [{ answer: 'lower' }]));
  await world.cli('run', '--task-id', 'CON', '--', world.script('upper', [{ answer: 'upper' }]));
  expect((await world.json('result', 'con', 'CON')).tasks.map(({ result }) => result)).toEqual(['lower', 'upper']);
});

test('a repeated request returns the unfinished task; another is refused', async () => {
  const world = new StandInWorld();
  const { pid } = await world.begin('t1');
  expect(await world.json('run', '--bg', '--task-id', 't1', '--', 't1')).toMatchObject({ status: 'running', pid });
  expectRefusal(await world.cli('run', '--bg', '--task-id', 't1', '--', 'other'), 'task_exists', /t1/);
  expectRefusal(await world.cli('run', '--bg', '--task-id', 't1', '-m', 'x', '--', 't1'), 'task_exists', /t1/);
  expectRefusal(await world.cli('resume', 't1', '--timeout', '1h'), 'invalid_usage', /is running/);
  expect(world.starts('t1')).toHaveLength(1);
  await world.begin('t2', [], [], '--env', 'TARGET=staging');
  expectRefusal(await world.cli('run', '--task-id', 't2', '--env', 'TARGET=live', '--', 't2'), 'task_exists', /t2/);
});

test.each(['new', 'finished'])('ten callers at once under one %s name start one task', async (kind) => {
  const world = new StandInWorld();
  if (kind === 'finished') await world.run('same', [{ answer: 'Old' }]);
  world.script('job', [{ until: 'job-go' }, { answer: 'New' }]);
  const replies = await Promise.all(
    Array.from({ length: 10 }, () => world.cli('run', '--bg', '--task-id', 'same', '--', 'job')),
  );
  expect(replies.map(({ code }) => code)).toEqual(Array(10).fill(0));
  world.go('job');
  expect((await world.outcome('same')).result).toBe('New');
  expect(world.starts('job')).toHaveLength(1);
  expect(await world.json('status', '--all')).toHaveLength(kind === 'new' ? 1 : 2);
});

test('a finished name starts a new task, and the old one stays readable', async () => {
  const world = new StandInWorld();
  await world.run('t1', [{ answer: 'Old' }]);
  const { json } = await world.run('t1', [{ answer: 'New' }]);
  expect(json).toMatchObject({ task_id: 't1', result: 'New' });
  expect(await world.json('result', json.previous_task_id)).toMatchObject({
    task_id: json.previous_task_id,
    result: 'Old',
  });
  await world.cli('cleanup', json.previous_task_id);
  expect((await world.json('result', 't1')).result).toBe('New');
});
