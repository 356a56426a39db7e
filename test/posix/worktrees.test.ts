import { execSync } from 'node:child_process';
import { existsSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { eventually, expectRefusal, StandInWorld, writes } from '../support/world.js';

test('a worktree starts from what the caller saw, and leaves the checkout alone', async () => {
  const world = new StandInWorld().repository({ kept: 'k', edited: 'old', gone: 'g', '.gitignore': '*.log\n' });
  world.git('checkout', '-qb', 'topic');
  for (const name of ['edited', 'staged', 'sub dir/é', 'x.log']) world.write(name, 'new');
  world.git('add', 'staged');
  rmSync(join(world.cwd, 'gone'));
  const state = () =>
    ['status --porcelain', 'rev-parse HEAD', 'stash list', 'branch'].map((line) => world.git(...line.split(' ')));
  const before = state();
  const task = (await world.run('t', writes({ mine: 'm\n', 'y.log': '' }), '--worktree', '--cwd', 'sub dir')).json;
  expect(task).toMatchObject({ changed_files: ['sub dir/mine'], warnings: [expect.stringMatching(/ignores.*y\.log/)] });
  const seen = ['kept', 'edited', 'gone', 'staged', 'sub dir/é', 'x.log'].map((name) =>
    world.read(name, task.workspace),
  );
  expect(seen).toEqual(['k', 'new', undefined, 'new', 'new', undefined]);
  expect(world.starts('t')[0]).toMatchObject({
    cwd: join(task.workspace, 'sub dir'),
    prompt: expect.stringContaining(`under ${world.cwd} means`),
  });
  expect(state()).toEqual(before);
  expect((await world.json('result', 't', '--diff')).diff).toMatch(/^diff --git a\/sub dir\/mine .*\+m\n$/s);
});

test('several writers get a worktree each; one writer, readers and --in-place do not', async () => {
  const world = new StandInWorld().repository();
  const places = async (...args) =>
    (await world.plan(...args, '--dry-run')).json.tasks.map(({ worktree }) => worktree === true);
  const reader = { prompt: 'r', access: 'read' };
  expect(await places([{ id: 'a', prompt: 'a' }, 'b', reader, { ...reader, after: 'a' }])).toEqual([
    true,
    true,
    false,
    true,
  ]);
  expect(await places(['a', reader])).toEqual([false, false]);
  expect(await places(['a', reader], '--apply')).toEqual([true, false]);
  expect(await places(['a', 'b'], '--in-place')).toEqual([false, false]);
  expectRefusal(await world.cli('run', '--in-place', '--apply', '--', 'x'), 'invalid_usage', /contradicts/);
  expectRefusal(
    await world.cli('run', '--worktree', '--cwd', world.folder('plain'), '--', 'x'),
    'invalid_usage',
    /needs git/,
  );
});

test('node_modules is copied where commands will run, and stays out of the change', async () => {
  const world = new StandInWorld().repository({ '.gitignore': 'node_modules/\n', 'packages/a/index.js': 'old' });
  world.write('node_modules/dep/index.js', 'dep');
  world.write('packages/a/node_modules/inner/index.js', 'inner');
  symlinkSync('../packages/a', join(world.cwd, 'node_modules/a'));
  const edits = writes({ 'packages/a/index.js': 'new', 'node_modules/dep/index.js': 'broken', '.gitignore': '' });
  const { json } = await world.run(
    't',
    edits,
    '--worktree',
    '--verify',
    'grep new node_modules/a/index.js && test -f packages/a/node_modules/inner/index.js',
  );
  expect(json).toMatchObject({ status: 'completed', changed_files: ['.gitignore', 'packages/a/index.js'] });
  expect(world.read('node_modules/dep/index.js')).toBe('dep');
  expect(existsSync(join((await world.run('u', writes({}), '--worktree')).json.workspace, 'node_modules'))).toBe(false);
});

test("what --setup, `copy` and a check put there is no change, but a formatter's rewrite is", async () => {
  const world = new StandInWorld().repository({ '.gitignore': '.env*\nnode_modules\n', lock: 'old' });
  for (const name of ['.env', '.env.local', 'node_modules/a']) world.write(name, 'secret');
  world.configure('worktree: { setup: "echo new >lock; echo made >made", copy: [".env*", missing] }\n');
  const { json } = await world.run(
    't',
    writes({ a: 'raw' }),
    '--apply',
    '--verify',
    'cat made .env .env.local && echo tidy >a && touch coverage',
  );
  expect(json).toMatchObject({ applied: true, changed_files: ['a'] });
  expect([world.read('a'), world.read('lock'), world.read('node_modules/a', json.workspace)]).toEqual([
    'tidy\n',
    'old',
    undefined,
  ]);
  const failed = (await world.run('u', writes({}), '--worktree', '--setup', 'echo no disk; exit 4')).json;
  expect(failed).toMatchObject({ error: 'check_failed', cause: 'setup', detail: expect.stringContaining('no disk') });
  expect(world.starts('u')).toEqual([]);
  expect((await world.json('resume', 'u', '--setup', 'true', '--wait')).status).toBe('completed');
});

test("a dependent starts from its inputs' merged changes, and applying it lands them too", async () => {
  const world = new StandInWorld().repository({ list: '1\n2\n3\n4\n5\n' });
  world.script('root', writes({ root: 'r' }));
  world.script('a', writes({ list: 'a\n2\n3\n4\n5\n' }));
  world.script('b', writes({ list: '1\n2\n3\n4\nb\n' }));
  world.script('c', [{ shell: 'cat list root >seen' }, { answer: 'ok' }]);
  const { json } = await world.plan(
    [['root'], ['a', 'root'], ['b', 'root'], ['c', 'a', 'b']].map(([id, ...after]) => ({ id, prompt: id, after })),
  );
  expect(json.tasks.at(-1).changed_files).toEqual(['seen']);
  expect((await world.json('apply', 'c')).changed_files).toEqual(['list', 'root', 'seen']);
  expect(world.read('seen')).toBe('a\n2\n3\n4\nb\nr');
});

test('a task after one that wrote in place sees its files', async () => {
  const world = new StandInWorld().repository();
  world.script('a', writes({ a: 'a' }));
  const { json } = await world.plan([
    { id: 'a', prompt: 'a', in_place: true },
    { id: 'b', prompt: 'b', after: 'a' },
  ]);
  expect(world.read('a', json.tasks[1].workspace)).toBe('a');
});

test('inputs that conflict fail their dependent, and the action mends that', async () => {
  const world = new StandInWorld().repository({ f: 'old\n' });
  world.script('a', writes({ f: 'a\n' }));
  world.script('b', writes({ f: 'b\n' }), writes({ f: 'a and b\n' }));
  const { json } = await world.plan(
    [
      { id: 'a', prompt: 'a' },
      { id: 'b', prompt: 'b' },
      { id: 'c', prompt: 'c', after: ['a', 'b'] },
    ],
    '--apply',
  );
  const failed = await world.json('result', 'c');
  expect(json.action).toBe(failed.action);
  expect(failed).toMatchObject({ cause: 'conflict', detail: expect.stringContaining('b conflicts with a in f') });
  expect((await world.follow(failed.action)).json).toMatchObject({ counts: { completed: 3 }, applied: true });
  expect(world.read('f')).toBe('a and b\n');
});

test('`cleanup` keeps what is not applied, hand edits included, and then leaves nothing in git', async () => {
  const world = new StandInWorld().repository();
  const [changed, idle] = [
    await world.run('t', writes({ a: 'a' }), '--worktree'),
    await world.run('idle', writes({}), '--worktree'),
  ];
  await world.run('empty', writes({}), '--worktree');
  execSync('echo mine >by-hand', { cwd: idle.json.workspace });
  expect(await world.json('cleanup')).toMatchObject({
    cleaned: 1,
    kept: ['idle', 't'],
    action: expect.stringContaining('apply'),
  });
  rmSync(changed.json.workspace, { recursive: true });
  world.git('worktree', 'prune');
  world.git('gc', '-q', '--prune=now');
  world.script('t', [], [{ shell: 'cp a b' }, { answer: 'ok' }]);
  expect((await world.json('send', 't', '--', 'more')).changed_files).toEqual(['b']);
  expect((await world.json('apply', 't')).changed_files).toEqual(['a', 'b']);
  expect(await world.json('cleanup')).toMatchObject({ cleaned: 2, kept: ['idle'] });
  expect(await world.json('cleanup', '--force')).toEqual({ cleaned: 1 });
  expect([
    world.git('for-each-ref', 'refs/subagent-*'),
    world.git('worktree', 'list').trim().split('\n').length,
  ]).toEqual(['', 1]);
  expect(Object.keys(world.stateFiles()).filter((name) => /^(work|locks)/.test(name))).toEqual([]);
});

test('a large group keeps commits, not folders', async () => {
  const world = new StandInWorld().repository();
  world.configure('agents:\n  sh: { command: [sh, -c, "read name; echo $name | tee $name"] }\n');
  const names = Array.from({ length: 21 }, (_, index) => `f${index}`);
  const { json } = await world.cli(
    'sh',
    'run',
    '--each-line',
    world.write('../items', names.join('\n')),
    '--verify',
    'test -f {item}',
    '--apply',
    '--',
    '{item}',
  );
  expect(json).toMatchObject({ applied: true, changed_files: names.toSorted() });
  expect(world.git('worktree', 'list').trim().split('\n')).toHaveLength(1);
});

test('writers in place get `overlaps`, whose commands restore each version, and each its own diff', async () => {
  const world = new StandInWorld().repository({ shared: 'old\n', own: 'old\n' });
  await world.begin('a', writes({ shared: 'from a\n', own: 'new\n' }).slice(0, -1));
  await eventually(() => expect(Object.values(world.stateFiles())).toContain('from a\n'));
  await world.run('b', writes({ shared: 'from b\n', other: 'b\n' }));
  world.go('a');
  const { overlaps } = await world.outcome('a');
  expect(overlaps).toMatchObject([{ file: 'shared', versions: [{ task_id: 'a' }, { task_id: 'b' }] }]);
  for (const { task_id, restore } of overlaps[0].versions) {
    execSync(restore);
    expect(world.read('shared')).toBe(`from ${task_id}\n`);
  }
  const { diff } = await world.json('result', 'b', '--diff');
  expect(
    diff
      .match(/^[+-][^+-]*$/gm)
      .join()
      .replaceAll('\n', ''),
  ).toMatch(/\+b.*-from a,\+from b/);
  expect(diff).not.toContain('own');
});

test('outside git too, no version of a file that two tasks wrote is lost', async () => {
  const world = new StandInWorld();
  await world.begin('a', writes({ shared: 'from a' }).slice(0, -1));
  await eventually(() => expect(Object.values(world.stateFiles())).toContain('from a'));
  await world.run('b', writes({ shared: 'from b', other: 'b' }));
  world.go('a');
  const { overlaps, changed_files } = await world.outcome('a');
  const restored = overlaps[0].versions.map(({ restore }) => execSync(restore) && world.read('shared'));
  expect([overlaps.length, restored, changed_files]).toEqual([1, ['from a', 'from b'], undefined]);
});

const BUILDS =
  'touch source; mkdir -p dist app/dist; (cd dist; touch main.js); (cd app/dist; touch a); sh dist/main.js 2>&1';

test.each([
  ['a tool', writes({ '.out/report.md': 'Findings', source: 'new' }), '.out/report.md'],
  ['a command', [{ shell: 'mkdir .cache; echo Findings >.out/report.md; touch .cache/a' }, { answer: 'ok' }], '.out/'],
  [
    'a command beside a change and a build',
    [{ shell: `${BUILDS}; echo Findings >.out/report.md` }, { answer: 'ok' }],
    '.out/',
  ],
])('`cleanup` keeps an ignored file that %s has written as the work', async (_, steps, named) => {
  const world = new StandInWorld().repository({ '.gitignore': '.out\n.cache\nbuilt\ndist\n' });
  const { json } = await world.run('t', steps, '--worktree', '--setup', 'mkdir .out; touch built .out/report.md');
  expect(json.warnings).toEqual([expect.stringContaining(JSON.stringify([named]))]);
  await world.cli('apply', 't');
  expect(await world.json('cleanup')).toMatchObject({ kept: ['t'], action: expect.stringMatching(/git ignores/) });
  expect(world.read('.out/report.md', json.workspace)).toMatch('Findings');
  expect(await world.json('cleanup', '--force')).toEqual({ cleaned: 1 });
});

test("a file that a command puts in a build's folder counts as work, and the build does not", async () => {
  const world = new StandInWorld().repository({ '.gitignore': 'dist\n' });
  const warned = async (name, shell) =>
    (await world.run(name, [{ shell }, { answer: 'ok' }], '--worktree')).json.warnings;
  expect(await warned('built', BUILDS)).toBeUndefined();
  expect(await warned('saved', `${BUILDS}; date >dist/notes`)).toEqual([expect.stringContaining('["dist/"]')]);
});

test('a push of all refs sends none of ours, which hold untracked files', async () => {
  const world = new StandInWorld().repository();
  world.write('private', 'untracked');
  await world.run('t', writes({ a: 'new' }), '--worktree');
  world.git('init', '-q', '--bare', '../mirror');
  world.git('push', '-q', '--mirror', '../mirror');
  const objects = (...place) => world.git(...place, 'rev-list', '--all', '--objects');
  expect(objects()).toContain('private');
  expect(objects('-C', '../mirror')).not.toContain('private');
});

test('an edit lands although its author has broken HEAD', async () => {
  const world = new StandInWorld().repository({ a: 'old' });
  const steps = [
    { shell: `printf new >a; echo ${'1'.repeat(40)} >"$(git rev-parse --git-dir)/HEAD"` },
    { answer: 'ok' },
  ];
  const { json } = await world.run('t', steps, '--apply');
  expect([json.applied, world.read('a')]).toEqual([true, 'new']);
});

test('the work includes what the author rewrote as the setup had, or added by force, and never installed modules', async () => {
  const world = new StandInWorld().repository({ lock: 'old\n', '.gitignore': 'node_modules\nforced\n' });
  const steps = [
    { sleep: 20 },
    { shell: 'echo new >lock; echo f >forced; git add -f forced; echo forced >.gitignore' },
    { answer: 'ok' },
  ];
  const { json } = await world.run(
    't',
    steps,
    '--worktree',
    '--setup',
    'echo new >lock; mkdir node_modules; touch node_modules/a made',
  );
  expect(json.changed_files).toEqual(['.gitignore', 'forced', 'lock']);
});

test('links in node_modules lead into the worktree, or to the same place outside; hidden edits are there too', async () => {
  const world = new StandInWorld().repository({ '.gitignore': 'node_modules\n', 'own/file': 'old', hidden: 'old' });
  world.write('../beside/file', 'beside');
  world.folder('work/node_modules');
  symlinkSync(join(world.cwd, 'own'), join(world.cwd, 'node_modules/own'));
  symlinkSync('../../beside', join(world.cwd, 'node_modules/beside'));
  world.git('update-index', '--skip-worktree', 'hidden');
  world.write('hidden', ' local');
  const { json } = await world.run(
    't',
    [{ shell: 'cat node_modules/beside/file hidden >node_modules/own/file' }, { answer: 'ok' }],
    '--worktree',
    '--verify',
    'true',
  );
  expect([json.changed_files, world.read('own/file', json.workspace), world.read('own/file')]).toEqual([
    ['own/file'],
    'beside local',
    'old',
  ]);
});

test('`cleanup` keeps the input of a task that has yet to run or to land', async () => {
  const world = new StandInWorld().repository();
  world.script('a', writes({ a: 'a' }));
  world.script('b', [{ exit: 1 }], writes({ b: 'b' }));
  await world.plan([
    { id: 'a', prompt: 'a' },
    { id: 'b', prompt: 'b', after: 'a' },
  ]);
  await world.cli('apply', 'a', '--branch', 'work');
  expect((await world.json('cleanup', 'a')).kept).toEqual(['a']);
  await world.cli('resume', 'b', '--wait');
  expect((await world.json('cleanup', 'a')).kept).toEqual(['a']);
  expect((await world.json('apply', 'b')).changed_files).toEqual(['a', 'b']);
});

test('cleanup removes a worktree whose folders are nested past the length of a path', async () => {
  const world = new StandInWorld().repository({ '.gitignore': 'node_modules\n' });
  const nest = `mkdir node_modules; cd node_modules; for i in $(seq 25); do mkdir ${'d'.repeat(200)}; cd -P d*; done`;
  const { json } = await world.run('deep', [{ shell: nest }, ...writes({ a: 'new' })], '--worktree');
  expect((await world.json('cleanup', 'deep', '--force')).cleaned).toBe(1);
  expect(existsSync(json.workspace)).toBe(false);
});
