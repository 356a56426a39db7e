// What needs the seal's privileges: a real full disk, a read-only folder, other pid namespaces, a terminal.
import { execFileSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { gone, isAlive, kill } from '../support/processes.js';
import { BUNDLE, eventually, expectRefusal, HANG, StandInWorld } from '../support/world.js';

function onSmallDisk() {
  const world = new StandInWorld();
  execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=1m', 'tmpfs', world.folder('state')]);
  onTestFinished(() => execFileSync('umount', ['--lazy', world.home]));
  const ballast = join(world.home, 'ballast');
  const fill = () => expect(() => writeFileSync(ballast, Buffer.alloc(2_000_000))).toThrow(/ENOSPC/);
  return { world, fill, free: () => rmSync(ballast) };
}

test('on a full disk a run is refused, and old tasks can be read and cleaned', async () => {
  const { world, fill } = onSmallDisk();
  await gone((await world.json('run', '--bg', '--task-id', 'old', '--', 'old')).pid);
  fill();
  expectRefusal(await world.cli('run', '--task-id', 'new', '--', 'new'), 'state_unwritable', /full disk/);
  expect([world.starts('new'), (await world.json('status')).length]).toEqual([[], 1]);
  expect((await world.outcome('old')).result).toBe('Hello');
  expect(await world.json('cleanup')).toEqual({ cleaned: 1 });
});

test('a disk that fills under running tasks loses no answer that was logged, and cancel still works', async () => {
  const { world, fill, free } = onSmallDisk();
  await world.begin('short');
  await world.begin('long', [], [{ answer: 'x'.repeat(100_000) }]);
  await world.begin('endless');
  await kill((await world.begin('orphan')).pid);
  fill();
  world.go('short');
  world.go('long');
  expect(await world.outcome('short')).toMatchObject({ status: 'completed', result: 'short' });
  expect(await world.outcome('long')).toMatchObject({ status: 'failed', detail: expect.stringMatching(/is full/) });
  expect((await world.json('cancel', 'endless', 'orphan')).counts).toEqual({ cancelled: 2 });
  expect(['endless', 'orphan'].map((name) => isAlive(world.starts(name)[0].pid))).toEqual([false, false]);
  free();
  expect((await world.json('resume', 'long', 'short', '--wait')).counts).toEqual({ completed: 2 });
});

const IN_NAMESPACE = ['unshare', '--pid', '--fork', '--mount-proc'];

test('from a read-only sandbox with its own pids, a live task is not taken for dead', async () => {
  const world = new StandInWorld();
  await world.begin('t');
  const readOnly =
    'mount --bind "$SUBAGENT_HOME" "$SUBAGENT_HOME" && mount -o remount,bind,ro "$SUBAGENT_HOME" && exec "$@"';
  const via = [...IN_NAMESPACE, 'sh', '-c', readOnly, 'sh'];
  expect((await world.call(['wait', 't', '--timeout', '1'], { via })).json.status).toBe('running');
  expectRefusal(await world.call(['run', '--', 'hi'], { via }), 'state_unwritable', /EROFS/);
  const waiting = world.call(['wait', 't'], { via });
  world.go('t');
  expect((await waiting).json.tasks[0].result).toBe('t');
});

test('a terminal gets live progress and an indented reply, with no escape from the agent', async () => {
  const world = new StandInWorld();
  const tmux = (...args) =>
    execFileSync('tmux', ['-S', world.path('tmux'), ...args], {
      cwd: world.cwd,
      env: { ...world.env, LANG: 'C.UTF-8' },
      encoding: 'utf8',
    });
  world.script('t', [{ say: 'Reading \x1b]2;title\x07files' }, { until: 't-go' }, { say: 'Nearly there' }, HANG]);
  tmux('new-session', '-d', '-x', '80', '-y', '30', 'sh');
  onTestFinished(() => tmux('kill-server'));
  tmux('send-keys', `clear; '${process.execPath}' '${BUNDLE}' run --task-id t1 -- t`, 'Enter');
  await eventually(() =>
    expect(tmux('capture-pane', '-p').trim()).toMatch(/^t1 {2}claude {2}running 0:\d\d {2}Reading .*files$/),
  );
  expect(tmux('display', '-p', '#{pane_title}').trim()).not.toBe('title');
  world.go('t');
  await eventually(() => expect(tmux('capture-pane', '-p').trim()).toMatch(/^t1 .*Nearly there$/));
  tmux('send-keys', 'C-c');
  await eventually(() =>
    expect(tmux('capture-pane', '-p')).toMatch(/^\{\n {2}"task_id": "t1",\n {2}"status": "cancelled"/),
  );
});

test('Git LFS files have their content in a worktree and after an apply, and are pointers on a branch', async () => {
  const world = new StandInWorld().repository();
  world.git('lfs', 'install', '--local');
  world.repository({
    '.gitattributes': '*.bin filter=lfs diff=lfs merge=lfs -text\n',
    'a.bin': 'old',
    'b.bin': 'same',
  });
  await world.run('t', [{ shell: 'cat a.bin b.bin >c.bin; printf new >a.bin' }, { answer: 'ok' }], '--worktree');
  expect((await world.json('apply', 't')).changed_files).toEqual(['a.bin', 'c.bin']);
  expect([world.read('a.bin'), world.read('c.bin')]).toEqual(['new', 'oldsame']);
  await world.cli('apply', 't', '--branch', 'work');
  expect(world.git('show', 'work:c.bin')).toMatch(/^version .*\nsize 7\n$/s);
});
