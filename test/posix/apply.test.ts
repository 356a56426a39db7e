import { execSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isAlive, kill, pidIn } from '../support/processes.js';
import { eventually, expectRefusal, StandInWorld, verdict, writes } from '../support/world.js';

const LINES = '1\n2\n3\n4\n5\n6\n7\n';
const shell = (command) => [{ shell: command }, { answer: 'ok' }];
const FILES = {
  gone: 'g',
  'old name': LINES,
  tool: 'echo',
  'dos.txt': 'a\r\nb\r\n',
  'was-file': 'f',
  'was-folder/f': 'f',
  'sub/keep': 'k',
};
const EVERY_KIND = String.raw`rm -r gone was-file was-folder; mkdir -p 'new é' was-file; mv 'old name' 'new é/new name'; chmod +x tool
printf 'a\r\nB\r\n' >dos.txt; printf '\000\377\001' >bin; ln -s tool link; ln -s /nowhere dangling; echo f >was-file/f; echo f >was-folder
echo x >'-dash *'; printf x >"$(printf 'line\nbreak')"; echo run >script; chmod +x script`;

/** Names, kinds, executable bits, link targets and content. */
function listing(folder) {
  const find =
    'find . -name .git -prune -o -type l -exec readlink {} \\; -print -o -type f -exec cksum {} \\; -perm -100 -print -o -type d -print';
  return execSync(find, { cwd: folder, encoding: 'utf8' }).split('\n').sort();
}

function inner(world) {
  const source = world.folder('library');
  execSync('git init -q && echo lib >lib && git add . && git -c user.name=a -c user.email=a@example.com commit -qm x', {
    cwd: source,
    env: world.env,
  });
  world.git('submodule', 'add', '-q', source, 'vendor');
  world.git('commit', '-qm', 'submodule');
}

const SITUATIONS = {
  'on a branch': (world) => world.repository(FILES),
  'on a detached HEAD': (world) => world.repository(FILES).git('checkout', '-q', '--detach'),
  'with a submodule': (world) => inner(world.repository(FILES)),
  'in a linked worktree': (world) => {
    world.repository(FILES).git('worktree', 'add', '-q', world.path('linked'));
    world.cwd = world.path('linked');
  },
  'with no commit yet': (world) => {
    world.git('init', '-q');
    for (const [name, content] of Object.entries(FILES)) world.write(name, content);
  },
  'with hooks and signing that fail': (world) => {
    world.repository(FILES);
    for (const hook of ['pre-commit', 'commit-msg', 'post-checkout', 'reference-transaction', 'post-index-change'])
      chmodSync(
        world.write(
          `.git/hooks/${hook}`,
          `#!/bin/sh\n[ -n "$SUBAGENT_HOME" ] || { touch '${world.path('hook-ran')}'; exit 1; }`,
        ),
        0o755,
      );
    world.write(
      '../home/.gitconfig',
      '[commit]\ngpgSign = true\n[gpg]\nprogram = false\n[user]\nuseConfigOnly = true\n',
    );
  },
};

// No world has a git identity of its own.
test.each(Object.keys(SITUATIONS))(
  'apply carries every kind of change %s, from a subfolder, once',
  async (situation) => {
    const world = new StandInWorld();
    SITUATIONS[situation](world);
    world.write('staged', 's');
    world.git('add', 'staged');
    const own = () => [
      readFileSync(world.git('rev-parse', '--path-format=absolute', '--git-path', 'index').trim()),
      world.git('branch', '-v'),
      world.git('stash', 'list'),
    ];
    const before = own();
    const { workspace } = (await world.run('t', shell(EVERY_KIND), '--worktree')).json;
    const { code, json } = await world.call(['apply', 't'], { cwd: join(world.cwd, 'sub') });
    expect([code, json.applied, json.changed_files.length]).toEqual([0, true, 15]);
    expect(listing(world.cwd)).toEqual(listing(workspace));
    expect(own()).toEqual(before);
    world.write('dos.txt', 'mine now');
    expect(await world.json('apply', 't')).toEqual({ applied: true, changed_files: [], already_applied: ['t'] });
    expect([world.read('dos.txt'), world.read('../hook-ran')]).toEqual(['mine now', undefined]);
  },
);

test('it merges with what the user did meanwhile, and keeps permissions and their line ends', async () => {
  const world = new StandInWorld().repository({
    list: LINES,
    moved: LINES,
    '.gitattributes': '*.bat text eol=crlf\n',
    'a.bat': 'a\r\n',
  });
  inner(world);
  await world.run(
    't',
    writes({
      list: LINES.replace('1', 'one'),
      moved: LINES.replace('1', 'one'),
      'a.bat': 'a\r\nb\r\n',
      'vendor/lib': 'patched',
    }),
    '--worktree',
  );
  world.git('mv', 'moved', 'there');
  world.git('commit', '-qm', 'move');
  chmodSync(world.write('list', LINES.replace('7', 'seven')), 0o600);
  expect(await world.json('apply', 't', '--check')).toEqual({
    applied: false,
    applicable: true,
    changed_files: ['a.bat', 'list', 'there', 'vendor/lib'],
  });
  expect(world.read('there')).toBe(LINES);
  await world.cli('apply', 't');
  expect(['list', 'there', 'a.bat', 'vendor/lib'].map((name) => world.read(name))).toEqual([
    'one\n2\n3\n4\n5\n6\nseven\n',
    LINES.replace('1', 'one'),
    'a\r\nb\r\n',
    'patched',
  ]);
  expect(statSync(join(world.cwd, 'list')).mode & 0o777).toBe(0o600);
});

test('a file that git does not see is not overwritten', async () => {
  const world = new StandInWorld().repository({ '.gitignore': 'local\n', hidden: 'old' });
  await world.run('t', writes({ '.gitignore': '', local: 'theirs', hidden: 'theirs' }), '--worktree');
  world.git('update-index', '--assume-unchanged', 'hidden');
  for (const name of ['local', 'hidden']) world.write(name, 'mine');
  const { conflicts, action } = await world.json('apply', 't');
  expect([conflicts, action]).toEqual([
    [{ task_id: 't', files: ['hidden', 'local'] }],
    expect.stringMatching(/your local.*aside/),
  ]);
  // The ignored one may hold keys, so no author gets it to merge.
  expectRefusal(await world.cli('send', 't', '--rebase', '--', 'merge'), 'invalid_usage', /new base/);
});

test('work that the user has thrown away whole lands again', async () => {
  const world = new StandInWorld().repository({ a: 'old' });
  await world.run('t', writes({ a: 'new' }), '--apply');
  world.git('checkout', '.');
  expect([(await world.json('apply', 't')).changed_files, world.read('a')]).toEqual([['a'], 'new']);
});

test('a conflict lands nothing, and its action has the author resolve it on the new base', async () => {
  const world = new StandInWorld().repository({ f: 'old\n' });
  world.script('a', writes({ f: 'a\n', a: 'a' }));
  world.script(
    'b',
    writes({ f: 'b\n', b: 'b' }),
    [{ answer: 'Did nothing' }],
    [{ shell: "grep -v '^[<=>]' f >g; mv g f" }, { answer: 'ok' }],
  );
  world.script('c', writes({ c: 'c' }));
  const { code, json } = await world.plan(
    ['a', 'b', 'c'].map((id) => ({ id, prompt: id })),
    '--apply',
    '--task-id',
    'g',
  );
  expect([code, world.git('status', '--porcelain')]).toEqual([1, '']);
  expect(json).toMatchObject({
    applied: false,
    error: 'check_failed',
    cause: 'conflict',
    conflicts: [{ task_id: 'b', files: ['f'], with: ['a'] }],
  });
  const lazy = (await world.follow(json.action)).json;
  expect(lazy).toMatchObject({ status: 'failed', cause: 'conflict' });
  expect(world.starts('b')[1].prompt).toContain('conflict in these files: ["f"]');
  expect((await world.cli('apply', 'g', '--force')).json.applied).not.toBe(true);
  await world.follow(`${lazy.action} --wait`);
  expect(await world.cli('apply', 'g')).toMatchObject({ code: 0, json: { changed_files: ['a', 'b', 'c', 'f'] } });
  expect([world.read('f'), await world.cli('wait', 'g')]).toMatchObject([
    'a\nb\n',
    { code: 0, json: { applied: true } },
  ]);
});

test("a conflict with the user's edit is resolved by an author that has no sessions, too", async () => {
  const world = new StandInWorld().repository({ f: 'old\n' });
  world.configure(
    'agents:\n  sh: { command: [sh, -c, "if grep -q Resolve; then echo both; else echo theirs; fi | tee f"] }\n',
  );
  await world.cli('sh', 'run', '--worktree', '--task-id', 't', '--', 'Edit');
  world.write('f', 'mine\n');
  const { code, json } = await world.cli('apply', 't');
  expect([code, world.read('f')]).toEqual([1, 'mine\n']);
  expect([(await world.follow(json.action)).json.applied, world.read('f')]).toEqual([true, 'both\n']);
});

test('changes that pass alone and fail together land nothing, until an author has mended that', async () => {
  const world = new StandInWorld().repository();
  world.script('a', writes({ a: 'a' }));
  world.script('b', writes({ b: 'b' }), shell('test -f a && mv b c'));
  const check = 'if [ -f a -a -f b ]; then echo clash; exit 1; fi';
  const { code, json } = await world.plan(
    [
      { id: 'a', prompt: 'a' },
      { id: 'b', prompt: 'b' },
    ],
    '--verify',
    check,
    '--apply',
  );
  expect([code, json.counts, world.git('status', '--porcelain')]).toEqual([1, { completed: 2 }, '']);
  expect(json).toMatchObject({ applied: false, cause: 'verify', detail: expect.stringMatching(/\nclash/) });
  expect((await world.cli('apply', 'a', 'b')).code).toBe(1);
  expect((await world.follow(json.action)).json).toEqual({ applied: true, changed_files: ['a', 'c'] });
  expect(world.starts('b')[1].prompt).toContain('clash');
});

test('one failed task keeps the whole group from landing', async () => {
  const world = new StandInWorld().repository();
  const { code, json } = await world.plan(
    [world.script('a', writes({ a: 'a' })), world.script('b', [{ exit: 1 }])],
    '--apply',
  );
  expect([code, json.applied, (await world.cli('apply', json.group_id)).code, world.read('a')]).toEqual([
    1,
    false,
    1,
    undefined,
  ]);
});

test('an edit during the check is merged, not overwritten', async () => {
  const world = new StandInWorld().repository({ list: LINES });
  await world.run('t', writes({ list: LINES.replace('1', 'one') }), '--worktree');
  const edit = `printf '${LINES.replace('7', 'seven')}' >'${world.cwd}/list'`;
  expect((await world.json('apply', 't', '--verify', edit)).applied).toBe(true);
  expect(world.read('list')).toBe('one\n2\n3\n4\n5\n6\nseven\n');
});

test("--branch gets a commit for each task and nothing of the user's uncommitted work", async () => {
  const world = new StandInWorld().repository({ list: LINES });
  world.write('list', LINES.replace('7', 'private'));
  world.write('notes', 'private');
  world.script('First', shell("sed 's/1/one/' list >new; mv new list"));
  await world.plan(['First change\n\nDetails', world.script('Second', writes({ b: 'b' }))], '--task-id', 'g');
  const status = world.git('status', '--porcelain', '--branch');
  expectRefusal(
    await world.cli('apply', 'g', '--branch', world.git('branch', '--show-current').trim()),
    'invalid_usage',
    /checked out/,
  );
  expectRefusal(await world.cli('apply', 'g', '--branch', 'a..b'), 'invalid_usage', /no name/);
  for (const count of [2, 0]) expect((await world.json('apply', 'g', '--branch', 'work')).commits).toHaveLength(count);
  expect(world.git('log', '--format=%s', 'work')).toBe('Second\nFirst change\nstart\n');
  expect(world.git('log', '-p', 'work')).not.toContain('private');
  expect([world.git('show', 'work:list'), world.git('status', '--porcelain', '--branch')]).toEqual([
    LINES.replace('1', 'one'),
    status,
  ]);
});

test('`wait` covers the apply, which a cancel stops with its check', async () => {
  const world = new StandInWorld().repository();
  const check = `case $PWD in *check-*) echo $$ >'${world.path('pid')}'; exec sleep 300; esac`;
  await world.run('t', writes({ a: 'a' }), '--apply', '--bg', '--verify', check);
  const sleeper = await pidIn(world.path('pid'));
  expect(await world.cli('wait', 't', '--timeout', '0.2')).toMatchObject({ code: 3, json: { status: 'running' } });
  expect((await world.json('cleanup', 't', '--force')).kept).toEqual(['t']);
  expect(await world.json('cancel', 't')).toMatchObject({ applied: false, action: expect.stringContaining('apply t') });
  await eventually(() => expect(isAlive(sleeper)).toBe(false));
  expect([world.read('a'), world.git('worktree', 'list').includes('check-')]).toEqual([undefined, false]);
});

test('a bare `wait` and `cancel --all` find a group that is being applied, once its answers have been read', async () => {
  const world = new StandInWorld().repository();
  const verify = `test ! -f a -o ! -f b || { touch "${world.path('scripts', 'whole')}"; sleep 60; }`;
  await world.plan(
    ['a', 'b'].map((name) => world.script(name, writes({ [name]: name }))),
    '--apply',
    '--bg',
    '--verify',
    verify,
  );
  await world.reached('whole');
  for (const _ of [1, 2])
    expect(await world.cli('wait', '--timeout', '0')).toMatchObject({ code: 3, json: { status: 'running' } });
  expect([(await world.json('cancel', '--all')).applied, world.read('a')]).toEqual([false, undefined]);
  expect((await world.json('wait')).tasks).toEqual([]);
});

test('bare waits tell of each apply that has failed, also beside a group that is still at work', async () => {
  const world = new StandInWorld().repository();
  for (const name of ['slow', 'one', 'two'])
    await world.begin(name, [{ write: [name, 'agent'] }], undefined, '--apply');
  for (const name of ['one', 'two']) {
    world.write(name, 'mine');
    world.go(name);
    await eventually(async () => expect((await world.json('status', name)).cause).toBe('conflict'));
  }
  const told = async () => (await world.json('wait', '--timeout', '0')).conflicts?.[0].task_id;
  expect([await told(), await told(), await told()]).toEqual(['one', 'two', undefined]);
});

test('an apply that is killed at any of its renames can be undone or finished', async () => {
  const world = new StandInWorld().repository(FILES);
  const { workspace } = (await world.run('t', shell(EVERY_KIND), '--worktree')).json;
  const [before, after] = [listing(world.cwd), listing(workspace)];
  const killer = join(import.meta.dirname, '../support/kill-at-rename.cjs');
  const killedAt = (count) =>
    world.start(['apply', 't'], { env: { NODE_OPTIONS: `--require "${killer}"`, KILL_AT: String(count) } }).done;
  for (let count = 1; count <= 11; count += 2) {
    expect((await killedAt(count)).code).toBe(null);
    expect(await world.json('apply', '--undo')).toEqual({ undone: true });
    expect(listing(world.cwd)).toEqual(before);
  }
  await killedAt(6);
  await world.run('other', writes({ z: 'z' }), '--worktree');
  const refused = await world.cli('apply', 'other');
  expectRefusal(refused, 'invalid_usage', /interrupted/);
  expect((await world.follow(refused.json.action)).json.applied).toBe(true);
  expect([listing(world.cwd), readdirSync(world.cwd).includes('.subagent-apply')]).toEqual([after, false]);
});

test('applying again does not bring back what a dependent removed', async () => {
  const world = new StandInWorld().repository();
  world.script('a', writes({ draft: LINES }));
  world.script('b', shell('mv draft final'));
  await world.plan(
    [
      { id: 'a', prompt: 'a' },
      { id: 'b', prompt: 'b', after: 'a' },
    ],
    '--apply',
  );
  expect(await world.json('apply', 'b')).toEqual({ applied: true, changed_files: [], already_applied: ['a', 'b'] });
  world.git('clean', '-fq');
  expect((await world.json('apply', 'b')).changed_files).toEqual(['final']);
});

test('work lands again where nothing of it is left, and a part that was reverted is named', async () => {
  const world = new StandInWorld().repository({ list: LINES });
  await world.run('t', writes({ list: LINES.replace('1', 'one'), extra: 'e' }), '--apply');
  world.write('list', LINES.replace('7', 'seven'));
  expect(await world.json('apply', 't')).toMatchObject({
    changed_files: [],
    warnings: [expect.stringContaining('["list"]')],
  });
  expect((await world.json('apply', 't', '--again', '--check')).changed_files).toEqual(['list']);
  world.git('clean', '-fq');
  expect((await world.json('apply', 't')).changed_files).toEqual(['extra', 'list']);
  expect(world.read('list')).toBe('one\n2\n3\n4\n5\n6\nseven\n');
});

test('a failed apply does not change what an ordinary follow-up builds on', async () => {
  const world = new StandInWorld().repository();
  for (const name of ['a', 'b']) await world.run(name, writes({ [name]: name }), '--worktree');
  expectRefusal(await world.cli('send', 'b', '--rebase', '--', 'more'), 'invalid_usage', /new base/);
  expect((await world.cli('apply', 'a', 'b', '--verify', '! test -f a -a -f b')).code).toBe(1);
  await world.cli('send', 'b', '--', 'more');
  expect((await world.json('apply', 'b')).changed_files).toEqual(['b']);
});

test("git's longer markers do not land, and a conflict that can have none is reported", async () => {
  const world = new StandInWorld().repository({ f: LINES, bin: '\0' });
  for (const name of ['a', 'b']) {
    world.script(name, shell(`sed s/4/${name}/ f >${name}; rm f; printf '\\0${name}' >bin`), [
      { answer: 'Did nothing' },
    ]);
    await world.cli('run', '--worktree', '--task-id', name, '--', name);
  }
  const { json } = await world.follow((await world.json('apply', 'a', 'b')).action);
  expect(json).toMatchObject({ cause: 'conflict', warnings: [expect.stringMatching(/one side.*"bin"/)] });
  expect(world.starts('b')[1].prompt).toMatch(
    /the newer work left them: \["bin","f"\]. The other side is in commit \w{40}/,
  );
});

test('what a check rewrites in the change is what lands', async () => {
  const world = new StandInWorld().repository({ other: 'bad\n' });
  await world.run('t', writes({ a: 'bad\n' }), '--worktree');
  await world.cli('apply', 't', '--verify', 'echo good | tee a other');
  expect([world.read('a'), world.read('other')]).toEqual(['good\n', 'bad\n']);
});

test('--branch commits neither an uncommitted file, a filtered one, nor under a rebase', async () => {
  const world = new StandInWorld().repository();
  for (const kind of ['clean', 'smudge']) world.git('config', `filter.rot.${kind}`, 'tr a-z n-za-m');
  world.repository({ '.gitattributes': '*.sec filter=rot\n', 'key.sec': 'secret\n' });
  world.write('notes', 'private\n');
  for (const [name, file] of [
    ['a', 'notes'],
    ['b', 'key.sec'],
    ['c', 'plain'],
  ])
    await world.run(name, shell(`echo more >>${file}`), '--worktree');
  expect(await world.cli('apply', 'a', '--branch', 'work')).toMatchObject({
    code: 1,
    json: { action: expect.stringMatching(/^notes is uncommitted/) },
  });
  expectRefusal(await world.cli('apply', 'b', '--branch', 'work'), 'unsupported', /key.sec.*filter/);
  const current = world.git('branch', '--show-current').trim();
  expect(() => world.git('rebase', '--exec', 'false', 'HEAD~')).toThrow();
  expectRefusal(await world.cli('apply', 'c', '--branch', current), 'invalid_usage', /checked out/);
  expect([(await world.json('apply', 'b')).applied, world.read('key.sec')]).toEqual([true, 'secret\nmore\n']);
});

test('the next apply clears away the check of one that was killed', async () => {
  const world = new StandInWorld().repository();
  await world.run('t', writes({ a: 'a' }), '--worktree');
  const { child } = world.start(['apply', 't', '--verify', `echo $$ >'${world.path('pid')}'; exec sleep 300`]);
  const sleeper = await pidIn(world.path('pid'));
  await kill(child.pid);
  expect([
    (await world.json('apply', 't')).applied,
    isAlive(sleeper),
    world.git('worktree', 'list').includes('check-'),
  ]).toEqual([true, false, false]);
});

test('a later review that turns the same work down keeps it from landing', async () => {
  const world = new StandInWorld().repository();
  world.script('Review', verdict('approve'), verdict('request_changes'));
  await world.run('t', writes({ a: 'a' }), '--worktree', '--review', 'codex', '--retries', '0');
  await world.cli('send', 't', '--', 'again');
  expect([(await world.cli('apply', 't')).code, world.read('a')]).toEqual([1, undefined]);
});
