// What lands, and what later tasks see, where follow-ups have shared a worktree.
import { readdirSync, renameSync } from 'node:fs';
import { basename } from 'node:path';
import { expect, test } from 'vitest';
import { serving } from '../support/server.js';
import { expectRefusal, HANG, StandInWorld, writes } from '../support/world.js';

const shell = (command) => [{ shell: command }, { answer: 'ok' }];
const HALF_DONE = [{ shell: 'printf half >a' }, { say: 'So far' }, { exit: 1 }];
const later = (id, after) => ({ id, prompt: id, after, approval: true });

test("a failed follow-up's edits reach no dependent, and keep the group from landing until it completes", async () => {
  const world = new StandInWorld().repository();
  world.script('a', writes({ a: 'good' }), HALF_DONE, writes({ a: 'whole' }));
  world.script('b', shell('cp a seen'));
  await world.plan([{ id: 'a', prompt: 'a' }, later('b', 'a')], '--apply', '--task-id', 'g');
  await world.cli('send', 'a', '--task-id', 'more', '--', 'more');
  const { code, json } = await world.cli('approve', 'g', '--wait');
  expect([code, json.applied, json.detail, world.read('a')]).toEqual([
    1,
    false,
    expect.stringMatching(/more/),
    undefined,
  ]);
  await world.follow(json.action);
  expect([world.read('a'), world.read('seen')]).toEqual(['whole', 'good']);
  expect((await world.json('status', 'g')).applied).toBe(true);
});

test('a follow-up that only reads neither keeps work from landing nor vouches for it', async () => {
  const world = new StandInWorld().repository();
  world.script('t', writes({ a: 'good' }), writes({}), HALF_DONE, writes({}));
  const ask = () => world.json('run', '--resume', 't', '--access', 'read', '--', 'why');
  await world.cli('run', '--worktree', '--task-id', 't', '--', 't');
  expect([(await ask()).status, (await world.json('apply', 't')).applied]).toEqual(['completed', true]);
  await world.cli('send', 't', '--task-id', 'more', '--', 'more');
  await ask();
  expect([(await world.json('apply', 't')).detail, world.read('a')]).toEqual([
    expect.stringMatching(/more is failed/),
    'good',
  ]);
});

test("a task sees its inputs' follow-ups, in whatever order it names them", async () => {
  const world = new StandInWorld().repository();
  world.script('a', writes({ a: 'first' }), writes({ a: 'second' }));
  const plan = [
    { id: 'a', prompt: 'a' },
    { id: 'b', prompt: 'b', after: 'a' },
    later('ab', ['a', 'b']),
    later('ba', ['b', 'a']),
    later('last', 'b'),
  ];
  await world.plan(plan, '--task-id', 'g');
  await world.cli('send', 'a', '--', 'more');
  const { tasks } = await world.json('approve', 'g', '--wait');
  expect(tasks.slice(2).map(({ workspace }) => world.read('a', workspace))).toEqual(['second', 'second', 'second']);
});

test("a turn that landed stays part of the change after a rebase, and the user's own edits stay out of it", async () => {
  const world = new StandInWorld().repository({ f: 'old\n' });
  world.script(
    't',
    writes({ first: 'draft\n' }),
    writes({ first: 'first\n' }),
    writes({ f: 'agent\n' }),
    writes({ f: 'both\n' }),
  );
  await world.cli('run', '--worktree', '--task-id', 't', '--', 't');
  await world.cli('apply', 't', '--branch', 'old');
  await world.cli('send', 't', '--', 'more');
  await world.cli('apply', 't');
  await world.cli('send', 't', '--', 'more');
  world.write('first', 'private\n');
  world.write('f', 'mine\n');
  world.git('commit', '-qam', 'mine');
  const { json } = await world.follow((await world.json('apply', 't')).action);
  expect([json.changed_files, world.read('f'), world.read('first')]).toEqual([['f'], 'both\n', 'private\n']);
  expect((await world.json('apply', 't', '--branch', 'new')).commits).toHaveLength(1);
  // That branch lacks the user's commit, and has the first turn.
  expect((await world.json('apply', 't', '--branch', 'old')).conflicts).toEqual([{ task_id: 't', files: ['f'] }]);
  expect(['f', 'first'].map((name) => world.git('show', `new:${name}`))).toEqual(['both\n', 'first\n']);
  expect(await world.json('cleanup')).toEqual({ cleaned: 4 });
});

test('a question to a task that only reads does not keep back the tasks after it', async () => {
  const world = new StandInWorld().repository();
  world.script('asked', writes({}), [HANG]);
  await world.plan([{ id: 'a', prompt: 'asked', access: 'read', worktree: true }, later('b', 'a')]);
  await world.cli('send', 'a', '--bg', '--', 'why');
  expect((await world.json('approve', 'b', '--wait')).status).toBe('completed');
});

test('where the repository is moved or made anew, the folder with the work is named and left alone', async () => {
  const world = new StandInWorld().repository();
  const { workspace } = (await world.run('t', writes({ a: 'a' }), '--worktree')).json;
  const key = basename(workspace);
  renameSync(`${world.cwd}/.git`, world.path('elsewhere'));
  expectRefusal(await world.cli('apply', key), 'invalid_usage', /no longer at/);
  world.repository();
  expect((await world.json('send', key, '--', 'more')).action).toContain(workspace);
  expect(readdirSync(workspace)).toContain('a');
});

test('a file outside a sparse checkout is not taken for deleted', async () => {
  const world = new StandInWorld().repository({ 'in/a': 'a', 'out/b': 'b' });
  await world.run('t', shell('rm out/b'), '--worktree');
  world.git('sparse-checkout', 'set', '--cone', 'in');
  const refused = await world.cli('apply', 't');
  expectRefusal(refused, 'unsupported', /out\/b.*sparse/);
  world.git(...refused.json.action.split('after: git ')[1].split(' '));
  expect((await world.json('apply', 't')).changed_files).toEqual(['out/b']);
});

test("over HTTP, a follow-up and an apply go to the task's place, not the server's", async () => {
  const world = new StandInWorld().repository();
  world.git('worktree', 'add', '-q', '../linked');
  world.script('t', writes({ a: 'a' }));
  const inFolder = async (cwd, ...args) => (await world.call(args, { cwd })).json;
  const [linked, other] = [world.path('linked'), world.folder('other')];
  const [edit, plain] = [
    await inFolder(linked, 'run', '--worktree', '--', 't'),
    await inFolder(other, 'run', '--', 'hi'),
  ];
  const { json } = await serving(world);
  await json(`POST /api/tasks/${edit.task_id}/apply`, {});
  await json(`POST /api/tasks/${plain.task_id}/send`, { prompt: 'more' });
  expect([world.read('a', linked), world.read('a'), (await inFolder(other, 'status')).length]).toEqual([
    'a',
    undefined,
    2,
  ]);
});
