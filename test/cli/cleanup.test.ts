import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { eventually, expectRefusal, StandInWorld } from '../support/world.js';

test('a bare cleanup keeps what is unfinished or unread', async () => {
  const world = new StandInWorld();
  await world.run('read', [{ answer: 'Seen' }]);
  await world.cli('run', '--bg', '--task-id', 'unread', '--', 'hi');
  await eventually(async () => expect((await world.json('status', 'unread')).status).toBe('completed'));
  await world.begin('busy');
  expect(await world.json('cleanup', '--older-than', '1h')).toEqual({ cleaned: 0 });
  expect(await world.json('codex', 'cleanup')).toEqual({ cleaned: 0 });
  expect(await world.json('cleanup')).toMatchObject({ cleaned: 1, kept: ['unread'] });
  expect(await world.json('cleanup', 'busy', '--force')).toMatchObject({ cleaned: 0, kept: ['busy'] });
  expect(await world.json('cleanup', '--force')).toEqual({ cleaned: 1 });
  expectRefusal(await world.cli('status', 'read'), 'task_not_found', /read/);
  await world.cli('cancel', 'busy');
  expect(await world.json('cleanup', 'busy')).toEqual({ cleaned: 1 });
  const isLeft = ([name, content]) => !name.startsWith('bytecode/') && content.trim() !== '';
  await eventually(() => expect(Object.entries(world.stateFiles()).filter(isLeft)).toEqual([]));
});

const fileOf = (world, id, ...name) => join(world.home, 'tasks', id, ...name);

test.each([
  ['cut short', '{"format":1,"key":'],
  ['empty', ''],
  ['null', 'null'],
  ['another shape', '{"format":1,"state":{}}'],
  ['missing', undefined],
])('a record that is %s is reported on that task alone', async (_, content) => {
  const world = new StandInWorld();
  const [bad, good] = [await world.json('run', '--', 'hi'), await world.json('run', '--', 'hi')];
  if (content === undefined) rmSync(fileOf(world, bad.task_id, 'task.json'));
  else writeFileSync(fileOf(world, bad.task_id, 'task.json'), content);
  const damage = {
    task_id: bad.task_id,
    status: 'failed',
    error: 'state_damaged',
    detail: expect.stringMatching(/task\.json is damaged/),
    action: expect.stringMatching(/cleanup/),
  };
  expect(await world.cli('result', bad.task_id)).toMatchObject({ code: 1, json: damage });
  expect(await world.json('status')).toMatchObject([{ status: 'completed' }, damage]);
  expect((await world.json('wait', good.task_id, bad.task_id)).tasks).toMatchObject([damage, good]);
  expectRefusal(await world.cli('resume', bad.task_id), 'state_damaged', /task\.json/);
  expect(await world.json('cleanup')).toMatchObject({ cleaned: 1, kept: [bad.task_id] });
  expect(await world.json('cleanup', bad.task_id)).toEqual({ cleaned: 1 });
});

test('a damaged answer is had back from the log, and else reported', async () => {
  const world = new StandInWorld();
  const { task_id } = await world.json('run', '--', 'hi');
  writeFileSync(fileOf(world, task_id, 'attempt-1', 'answer'), 'He');
  expect((await world.json('result', task_id)).result).toBe('Hello');
  rmSync(fileOf(world, task_id, 'attempt-1', 'stdout'));
  expect(await world.cli('result', task_id)).toMatchObject({ code: 1, json: { error: 'state_damaged' } });
});

test('a record from a newer version says so', async () => {
  const world = new StandInWorld();
  const { task_id } = await world.json('run', '--', 'hi');
  writeFileSync(fileOf(world, task_id, 'task.json'), '{"format":2}');
  expect(await world.json('status', task_id)).toMatchObject({ error: 'unsupported', action: 'Upgrade subagent-cli' });
});

test('with every file of the state folder damaged, a new task still runs', async () => {
  const world = new StandInWorld();
  world.configure('max_parallel: 1');
  await world.run('t', [{ answer: 'Old' }]);
  await eventually(() => expect(world.heldSlots()).toEqual([]));
  for (const name of Object.keys(world.stateFiles()))
    if (name !== 'config.yaml') writeFileSync(join(world.home, name), '\0{"');
  expect((await world.run('t', [{ answer: 'New' }])).json.result).toBe('New');
  expect((await world.json('status'))[0]).toMatchObject({ task_id: 't', status: 'completed' });
});

test('cleanup removes what killed processes have left, once nobody can be using it', async () => {
  const world = new StandInWorld();
  const left = [world.folder('temp', 'subagent-cli.disposable-abcdef', 'x'), join(world.home, 'trash', 'abcdefgh')];
  const foreign = world.folder('temp', 'subagent-cli');
  mkdirSync(left[1], { recursive: true });
  const env = { TMPDIR: world.path('temp') };
  await world.call(['cleanup'], { env });
  expect(left.map(existsSync)).toEqual([true, true]);
  const later = `--import=data:text/javascript,Date.now=()=>${Date.now() + 2 * 86_400_000}`;
  await world.call(['cleanup'], { env: { ...env, NODE_OPTIONS: later } });
  expect([...left, foreign].map(existsSync)).toEqual([false, false, true]);
});
