// What people do to items and tasks while a board works on them.
import { chmodSync, existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BoardWorld } from '../support/board-world.js';
import { serving } from '../support/server.js';
import { eventually, expectRefusal, LOGGED_OUT } from '../support/world.js';

const move = (world, from, to) => renameSync(join(world.cwd, 'tasks', from), join(world.cwd, 'tasks', to));

test('writers that wait for approval cannot be started side by side', async () => {
  const world = new BoardWorld({ approval: true }, { '1.md': 'one', '2.md': 'two' });
  const { tasks } = (await world.once()).json;
  expect([tasks.length, world.columns()]).toEqual([1, { todo: ['2.md'], 'in-progress': ['1.md'] }]);
  await world.json('approve', tasks[0].task_id, '--wait');
  expect((await world.once()).json.counts).toEqual({ completed: 1, held: 1 });
});

test('a held item that is edited starts afresh, and one that is removed is cancelled', async () => {
  const world = new BoardWorld({ approval: true, access: 'read' }, { '1.md': 'old', '2.md': 'gone' });
  const before = (await world.once()).json.tasks.map(({ task_id }) => task_id);
  world.write('tasks/in-progress/1.md', 'new');
  rmSync(join(world.cwd, 'tasks/in-progress/2.md'));
  const { counts, tasks } = (await world.once()).json;
  expect([counts, (await world.json('status', ...before)).map(({ status }) => status)]).toEqual([
    { cancelled: 2, held: 1 },
    ['cancelled', 'cancelled'],
  ]);
  await world.json('approve', tasks.find(({ status }) => status === 'held').task_id, '--wait');
  expect(['old', 'gone', 'new'].map((name) => world.starts(name).length)).toEqual([0, 0, 1]);
});

test('a blocked item that is edited is done as it now reads', async () => {
  const world = new BoardWorld({}, { '1.md': 'old' });
  world.script('old', LOGGED_OUT);
  await world.once();
  world.write('tasks/blocked/1.md', 'new');
  await world.once();
  expect([world.starts('old').length, world.starts('new').length, world.columns()]).toEqual([1, 1, { done: ['1.md'] }]);
});

test('a failed item follows its task when that is resumed', async () => {
  const world = new BoardWorld({}, { '1.md': 'hi' });
  world.script('hi', [{ exit: 1 }], [{ answer: 'Now it works' }]);
  const [{ task_id }] = (await world.once()).json.tasks;
  expect((await world.once()).json.counts).toEqual({});
  await world.json('resume', task_id, '--wait');
  expect([(await world.once()).json.counts, world.columns()]).toEqual([{ completed: 1 }, { done: ['1.md'] }]);
  expect(world.read('tasks/done/1.md').match(/## dev: \w+/g)).toEqual(['## dev: failed', '## dev: completed']);
});

test('an outcome outlives cleanup, and a file that is put back, renamed, removed or read-only', async () => {
  const names = ['back', 'gone', 'locked', 'renamed'];
  const world = new BoardWorld({ access: 'read' }, Object.fromEntries(names.map((name) => [`${name}.md`, name])));
  for (const name of names) world.script(name, [{ until: 'all-go' }, { answer: `Did ${name}` }]);
  const server = await serving(world);
  await eventually(() => expect(names.flatMap((name) => world.starts(name))).toHaveLength(4));
  await server.stop();
  move(world, 'in-progress/back.md', 'todo/back.md');
  move(world, 'in-progress/renamed.md', 'in-progress/other.md');
  rmSync(join(world.cwd, 'tasks/in-progress/gone.md'));
  chmodSync(join(world.cwd, 'tasks/in-progress/locked.md'), 0o444);
  world.go('all');
  await world.json('wait');
  expect(await world.json('cleanup')).toMatchObject({ cleaned: 0, action: expect.stringContaining('serve --once') });
  expect((await world.once()).json.counts).toEqual({ completed: 4 });
  expect(world.columns()).toEqual({
    done: ['back.md', 'gone.md.why.txt', 'locked.md', 'locked.md.why.txt', 'renamed.md'],
  });
  expect([world.starts('back').length, world.read('tasks/done/gone.md.why.txt')]).toEqual([
    1,
    'dev: completed\nDid gone\n',
  ]);
  expect((await world.json('cleanup')).cleaned).toBe(4);
});

test('an item whose wish is refused keeps no other waiting', async () => {
  const world = new BoardWorld({}, { '1.md': '---\naccess: read\n---\nno', '2.md': 'hi' });
  world.configure({
    agents: { mine: { command: ['cat'], output: 'text' } },
    board: { dev: { agent: 'mine', source: { folder: 'tasks' } } },
  });
  await world.once();
  expect(world.columns()).toEqual({ done: ['2.md'], blocked: ['1.md'] });
});

test('a wish for caution counts however it is spelled', async () => {
  const wishes = {
    a: 'read_only: true',
    b: 'Access: Read-only',
    c: 'access: edit',
    d: 'approval: yes',
    e: 'access: none',
    f: 'access:read',
    g: '- approval: true',
    h: 'read only: true',
  };
  const items = Object.entries(wishes).map(([name, wish]) => [`${name}.md`, `---\n${wish}\n---\n${name}`]);
  items.push(['unclosed.md', '---\napproval: true\nhi']);
  const world = new BoardWorld({ bypass: true, max_parallel: 6 }, Object.fromEntries(items));
  expect((await world.once()).json.counts).toEqual({ completed: 4, held: 1, failed: 4 });
  const given = Object.keys(wishes).map((name) => world.starts(name)[0]?.env.SUBAGENT_ACCESS);
  expect(given).toEqual(['read', 'read', 'edit', undefined, undefined, undefined, undefined, 'read']);
});

test('stages that lead in a circle are refused, and a folder that is a file is named', async () => {
  const world = new BoardWorld({ next: './tasks' });
  expectRefusal(await world.once(), 'invalid_config', /would never end/);
  const stage = (label, next) => ({ source: { github: 'acme/shop', label }, next });
  world.configure({ board: { one: stage('a', 'two'), two: stage('b', 'A') } });
  expectRefusal(await world.once(), 'invalid_config', /would never end/);
  world.configure({ board: { dev: { source: { folder: world.write('file', '') } } } });
  expect((await world.once()).json.tasks[0].detail).toMatch(/^A folder of board.dev cannot be used/);
});

test('a blocked item starts afresh under an entry that has changed', async () => {
  const world = new BoardWorld({}, { '1.md': 'item' });
  world.script('item', LOGGED_OUT, [{ answer: 'Done' }]);
  await world.once();
  world.configure({ board: { dev: { source: { folder: 'tasks' }, approval: true } } });
  expect([(await world.once()).json.counts, world.starts('item').length]).toEqual([{ held: 1 }, 1]);
});

test('an entry with a `cwd` is one entry in all projects, and a mended task outlives cleanup until its item has moved', async () => {
  const world = new BoardWorld({}, { '1.md': 'item' });
  world.configure({ board: { dev: { source: { folder: 'tasks' }, cwd: world.cwd, approval: true } } });
  world.script('item', [{ exit: 1 }], [{ answer: 'Done' }]);
  const cwd = world.folder('other');
  const [{ task_id }] = (await world.call(['serve', '--once'], { cwd })).json.tasks;
  const there = (...args) => world.call([...args], { cwd });
  await there('approve', task_id, '--wait');
  expect([(await world.once()).json.counts, world.columns()]).toEqual([{ failed: 1 }, { blocked: ['1.md'] }]);
  await there('resume', task_id, '--wait');
  expect((await there('cleanup')).json.kept).toEqual([task_id]);
  await world.once();
  expect(world.columns()).toEqual({ done: ['1.md'] });
});

/** An item whose task is held, so that it is open with no server running. */
async function withOpenItem() {
  const world = new BoardWorld({ approval: true }, { '1.md': 'item' });
  world.script('item', [{ answer: 'Did it' }]);
  const [{ task_id }] = (await world.once()).json.tasks;
  const moveTo = (folder) => world.configure({ board: { dev: { source: { folder } } } });
  return { world, moveTo, approve: () => world.json('approve', task_id, '--wait') };
}

const DONE = /^item\n\n.*\n## dev: completed\n\nDid it\n$/;

test('an item gets its outcome in a folder that was renamed', async () => {
  const { world, approve } = await withOpenItem();
  renameSync(join(world.cwd, 'tasks'), join(world.cwd, 'jobs'));
  await approve();
  await world.once();
  expect([world.read('jobs/done/1.md'), world.columns()]).toEqual([expect.stringMatching(DONE), {}]);
});

test('an entry takes its items along to a folder that was moved', async () => {
  const { world, moveTo, approve } = await withOpenItem();
  renameSync(join(world.cwd, 'tasks'), join(world.folder('elsewhere'), 'jobs'));
  moveTo(world.path('elsewhere', 'jobs'));
  await approve();
  expect((await world.once()).json.counts).toEqual({ completed: 1 });
  expect(world.read('../elsewhere/jobs/done/1.md')).toMatch(DONE);
  expect([world.starts('item').length, existsSync(join(world.cwd, 'tasks'))]).toEqual([1, false]);
});

test("an item of an entry's earlier source keeps its place, and gets its outcome", async () => {
  const { world, moveTo, approve } = await withOpenItem();
  world.write('tasks/todo/2.md', 'never');
  world.write('jobs/todo/1.md', 'hi');
  moveTo('jobs');
  expect([(await world.once()).json.counts, world.columns('jobs')]).toEqual([{ held: 1 }, { todo: ['1.md'] }]);
  await approve();
  await serving(world);
  await eventually(() => expect(world.columns('jobs')).toEqual({ done: ['1.md'] }));
  expect([world.read('tasks/done/1.md'), world.columns().todo]).toEqual([expect.stringMatching(DONE), ['2.md']]);
});

test('an item whose entry was removed gets its outcome, and its task can be cleaned up', async () => {
  const { world, approve } = await withOpenItem();
  world.configure({});
  await approve();
  expect((await world.once()).json.counts).toEqual({ completed: 1 });
  expect([world.read('tasks/done/1.md'), (await world.json('cleanup')).cleaned]).toEqual([
    expect.stringMatching(DONE),
    1,
  ]);
});
