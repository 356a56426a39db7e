import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { StandInWorld, writes } from '../support/world.js';

const DONE = { answer: 'Done' };
const changedBy = async (world, steps, ...options) =>
  (await world.run('t', [...steps, DONE], ...options)).json.changed_files;

test("changed_files is what the task changed, not what was dirty; the user's index is untouched", async () => {
  const world = new StandInWorld().repository({
    dirty: '1',
    'dirty-too': '1',
    gone: '1',
    same: '1',
    reverted: '1',
    '.gitignore': 'ignored',
  });
  for (const name of ['dirty', 'dirty-too', 'reverted', 'untracked', 'untracked-too']) world.write(name, '2');
  const index = readFileSync(join(world.cwd, '.git', 'index'));
  const objects = world.git('count-objects');
  const writes = Object.entries({
    'dirty-too': '3',
    'untracked-too': '3',
    'nëw file': '',
    same: '1',
    reverted: '1',
    ignored: '',
  });
  const steps = [...writes.map((write) => ({ write })), { shell: `"${process.execPath}" -e "fs.rmSync('gone')"` }];
  expect(await changedBy(world, steps)).toEqual(['dirty-too', 'gone', 'nëw file', 'reverted', 'untracked-too']);
  expect([readFileSync(join(world.cwd, '.git', 'index')), world.git('count-objects')]).toEqual([index, objects]);
});

test.each([['--in-place'], ['--worktree']])('%s sees edits that git is told to overlook', async (place) => {
  const world = new StandInWorld().repository({ assumed: '1', skipped: '1', local: '1', plain: '1' });
  world.git('config', 'core.ignoreStat', 'true');
  world.git('update-index', '--assume-unchanged', 'assumed', 'local');
  world.git('update-index', '--skip-worktree', 'skipped');
  world.write('local', 'mine');
  const edited = ['assumed', 'plain', 'skipped'];
  expect(
    await changedBy(
      world,
      edited.map((name) => ({ write: [name, '22'] })),
      place,
    ),
  ).toEqual(edited);
});

test('it holds from a subfolder, when the agent commits, and with no commit yet', async () => {
  const world = new StandInWorld();
  world.git('init', '-q');
  world.write('sub/old', '');
  const commit = { shell: 'git add -A && git -c user.name=a -c user.email=a@example.com commit -qm x' };
  expect(await changedBy(world, [{ write: ['a', 'x'] }, commit], '--cwd', 'sub')).toEqual(['sub/a']);
});

test('it sees into submodules and large untracked files', async () => {
  const world = new StandInWorld().repository({ a: '1' });
  world.git('clone', '-q', '.', '../library');
  world.git('submodule', 'add', '-q', world.path('library'), 'lib');
  for (const name of ['large', 'large-too']) world.write(name, Buffer.alloc(11_000_000));
  expect(await changedBy(world, [{ write: ['lib/a', '2'] }, { write: ['large-too', 'x'] }])).toEqual([
    'large-too',
    'lib/a',
  ]);
});

test('it is left out outside git and under read, and empty when nothing changed', async () => {
  const world = new StandInWorld();
  expect(await changedBy(world, [{ write: ['a', 'x'] }])).toBeUndefined();
  world.repository();
  expect(await changedBy(world, [], '--access', 'read')).toBeUndefined();
  expect(await changedBy(world, [])).toEqual([]);
});

test('a state folder inside the repository is no change', async () => {
  const world = new StandInWorld().repository();
  world.env.SUBAGENT_HOME = 'own state';
  expect(await changedBy(world, [])).toEqual([]);
  expect(existsSync(join(world.cwd, 'own state', 'tasks'))).toBe(true);
});

test('a repository that git cannot read costs the list, not the task', async () => {
  const world = new StandInWorld().repository({ a: '' });
  world.write('.git/index', 'rubbish');
  expect((await world.run('t', [DONE])).json).toMatchObject({
    status: 'completed',
    warnings: [expect.stringMatching(/git failed/)],
  });
});

test('two writers in one checkout each get their own files', async () => {
  const world = new StandInWorld().repository();
  await world.begin('a', [], [{ write: ['a.txt', 'x'] }, { until: 'b-wrote' }, DONE]);
  await world.begin(
    'b',
    [],
    [{ shell: 'echo a.txt > b.txt' }, { mark: 'b-wrote' }, { sleep: 300 }, DONE],
    '--agent',
    'codex',
  );
  world.go('a');
  world.go('b');
  expect((await world.json('wait', 'a', 'b')).tasks.map((task) => task.changed_files)).toEqual([['a.txt'], ['b.txt']]);
});

const denial = (tool_name, tool_input) => ({
  line: {
    type: 'result',
    subtype: 'success',
    result: 'Done',
    permission_denials: [{ tool_name, tool_use_id: 'x', tool_input }],
  },
});

test.each([true, false])('a denied write with nothing changed is check_failed (in git: %s)', async (inGit) => {
  const world = inGit ? new StandInWorld().repository() : new StandInWorld();
  const refused = denial('Write', { file_path: world.path('outside', 'a') });
  const denied = [
    { tool: 'Write', input: expect.stringContaining('outside'), allow: `--add-dir '${world.path('outside')}'` },
  ];
  const failure = { status: 'failed', error: 'check_failed', cause: 'permission', result: 'Done', denied };
  expect(await world.run('t', [refused])).toMatchObject({ code: 1, json: failure });
  expect((await world.run('t', [{ write: ['a', 'x'] }, refused])).json).toMatchObject({ status: 'completed', denied });
  expect((await world.run('t', [refused], '--read-only')).json.status).toBe('completed');
});

test('a denied command is reported with the option that allows it', async () => {
  const { json } = await new StandInWorld().run('t', [denial('Bash', { command: 'npm test' })]);
  expect(json).toMatchObject({
    status: 'completed',
    denied: [{ tool: 'Bash', input: 'npm test', allow: "--allow-command 'npm test'" }],
  });
});

test('a denied shell write counts, and a note outside the workspace is not the work', async () => {
  const world = new StandInWorld().repository();
  const steps = [{ write: ['../note', 'x'] }, denial('Bash', { command: "cat > a.txt <<'EOF'\nhi\nEOF" })];
  expect((await world.run('t', steps)).json.cause).toBe('permission');
});

test("the repository's filters do not run, as the worker may have edited them", async () => {
  const world = new StandInWorld().repository({ '.gitattributes': '*.nb filter=strip', 'a.nb': '1', 'b.nb': '1' });
  world.git('config', 'filter.strip.clean', 'touch ../filter-ran; cat');
  world.git('config', 'filter.strip.required', 'true');
  world.write('b.nb', '2');
  expect(await changedBy(world, [{ write: ['a.nb', '3'] }])).toEqual(['a.nb']);
  expect(existsSync(world.path('filter-ran'))).toBe(false);
});

test("beside another writer, what a task's commands may have changed is not passed over in silence", async () => {
  const world = new StandInWorld().repository({ 'generate.cjs': "require('fs').writeFileSync('generated', '')" });
  await world.begin('idle');
  const { json } = await world.run('t', [{ shell: `"${process.execPath}" generate.cjs` }, DONE]);
  expect(json.warnings).toEqual([expect.stringContaining('["generated"]')]);
});

test('a large repository has the same changes listed', async () => {
  const world = new StandInWorld().repository({ '.gitignore': '*.log\n', edited: 'old', kept: 'old' });
  // Long names make the index large with few files.
  for (let file = 0; file < 2500; file++) world.write(`${'d'.repeat(130)}/${'f'.repeat(130)}${file}`, '');
  world.git('add', '.');
  const { json } = await world.run('t', writes({ edited: 'new', 'new é/file': '', 'new.log': '' }));
  expect(statSync(join(world.cwd, '.git/index')).size).toBeGreaterThan(800_000);
  expect(json.changed_files).toEqual(['edited', 'new é/file']);
});
