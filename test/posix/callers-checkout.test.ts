import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { StandInWorld, writes } from '../support/world.js';

test.each([[[]], [['--worktree', '--setup', 'echo secret >.env; mkdir out vendor; echo secret >out/old']]])(
  'files that a new .gitignore uncovers are not the work of %j, and a folder that is moved among them is',
  async (options) => {
    const world = new StandInWorld().repository({ '.gitignore': '.env\nout\nvendor\n', 'lib/x': 'code' });
    for (const name of ['.env', 'out/old']) world.write(name, 'secret');
    world.folder('work', 'vendor');
    await world.run('t', [{ shell: 'mv lib vendor' }, ...writes({ '.gitignore': 'other\n' })], ...options);
    const { changed_files, diff } = await world.json('result', 't', '--diff');
    expect([changed_files, diff.includes('secret')]).toEqual([['.gitignore', 'lib/x', 'vendor/lib/x'], false]);
  },
);

test("a setup's ignored file lands once the worker has put it in git", async () => {
  const world = new StandInWorld().repository({ '.gitignore': 'lock\n' });
  const steps = [{ shell: ': >.gitignore; git add lock' }, { answer: 'Done' }];
  await world.run('t', steps, '--apply', '--setup', 'echo pinned >lock');
  expect(world.read('lock')).toBe('pinned\n');
});

test("from a git hook, a worker and its check leave the user's index alone", async () => {
  const world = new StandInWorld().repository();
  const env = { GIT_DIR: `${world.cwd}/.git`, GIT_INDEX_FILE: `${world.cwd}/.git/index` };
  world.script('t', [{ shell: 'echo new >a; git add a' }, ...writes({ b: 'new' })]);
  const { json } = await world.call(['run', '--worktree', '--verify', 'git add b', '--', 't'], { env });
  expect([json.status, json.changed_files, world.git('status', '--porcelain')]).toEqual(['completed', ['a', 'b'], '']);
});

test('an item that is a whole path names the file in the worktree', async () => {
  const world = new StandInWorld().repository({ 'src/a': 'old' });
  const list = world.write('../list', `${world.cwd}/src/a:3: // see https://x.test/a/\n/elsewhere/b\n`);
  await world.cli('run', '--each-line', list, '--', 't {item}');
  expect(
    world
      .starts('t')
      .map(({ prompt }) => /^t (.*)/m.exec(prompt)[1])
      .sort(),
  ).toEqual(['/elsewhere/b', 'src/a:3: // see https://x.test/a/']);
});

test('with core.autocrlf, a file keeps the line ends that the user has', async () => {
  const world = new StandInWorld().repository({ lf: 'one\n' });
  world.git('config', 'core.autocrlf', 'true');
  world.write('crlf', 'one\r\n');
  await world.run('t', writes({ lf: 'one\r\ntwo\r\n', crlf: 'one\r\ntwo\r\n' }), '--apply');
  expect([world.read('lf'), world.read('crlf')]).toEqual(['one\ntwo\n', 'one\r\ntwo\r\n']);
});

test("ignored output under a build's name is kept if the prompt asks for it", async () => {
  const world = new StandInWorld().repository({ '.gitignore': 'dist\n' });
  world.configure({ agents: { tool: { command: ['sh', '-c', 'mkdir dist; echo 1 | tee dist/report.md note'] } } });
  const { json } = await world.cli('tool', 'run', '--apply', '--', 'Write dist/report.md');
  expect((await world.json('cleanup', json.task_id)).cleaned).toBe(0);
  expect(existsSync(`${json.workspace}/dist/report.md`)).toBe(true);
});

test('a follow-up needs its worktree, and not the linked checkout that it started from', async () => {
  const world = new StandInWorld().repository();
  world.git('worktree', 'add', '-q', '../linked');
  world.script('t', writes({ a: 'one' }), writes({ a: 'two' }));
  await world.call(['run', '--task-id', 't', '--worktree', '--', 't'], { cwd: world.path('linked') });
  world.git('worktree', 'remove', '../linked');
  expect((await world.json('send', 't', '--', 'more')).status).toBe('completed');
  await world.cli('apply', 't');
  expect(world.read('a')).toBe('two');
});

test('an apply names the ignored file that keeps a folder from becoming a file', async () => {
  const world = new StandInWorld().repository({ '.gitignore': '*.log\n', 'd/x': 'old' });
  world.write('d/y.log', 'mine');
  const { json } = await world.run('t', [{ shell: 'rm -r d' }, ...writes({ d: 'file' })], '--apply');
  expect([json.applied, world.read('d/x'), json.detail]).toEqual([false, 'old', expect.stringContaining('y.log')]);
});

test("--max-chars shortens one task's list of files", async () => {
  const world = new StandInWorld().repository();
  await world.run('t', [{ shell: 'touch $(seq 1000 1499)' }, { answer: 'Done' }]);
  const { stdout, json } = await world.cli('result', 't', '--max-chars', '1000');
  expect([stdout.length <= 1000, json.changed_files_omitted, json.result]).toEqual([true, 450, 'Done']);
});
