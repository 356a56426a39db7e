import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { gone, inspect, isAlive, kill } from '../support/processes.js';
import { BUNDLE, eventually, StandInWorld } from '../support/world.js';

test('the supervisor is killed mid-task: `wait` still returns the answer', async () => {
  const world = new StandInWorld().repository();
  const { pid } = await world.begin('t', [{ say: 'Working' }], [{ write: ['a', 'x'] }, { answer: 'Done' }]);
  await kill(pid);
  const status = await world.json('status', 't');
  expect([status.status, status.pid, status.activity]).toEqual(['running', undefined, 'Working']);
  const outcome = world.outcome('t');
  await eventually(async () => expect((await world.json('status', 't')).pid).toBeDefined());
  world.go('t');
  expect(await outcome).toMatchObject({ status: 'completed', result: 'Done', exit_code: 0, changed_files: ['a'] });
  expect(world.starts('t')).toHaveLength(1);
});

test('everything is killed: `lost` with the text so far, and it can be resumed', async () => {
  const world = new StandInWorld();
  world.configure('max_parallel: 1');
  const { pid } = await world.begin('t', [{ say: 'Half' }]);
  const [agent] = world.starts('t');
  await kill(pid, agent.ppid, agent.pid);
  const lost = { status: 'failed', error: 'lost', action: 'subagent-cli resume t' };
  expect(await world.json('status', 't')).toMatchObject(lost);
  expect((await world.json('run', '--', 'hi')).status).toBe('completed');
  expect(await world.cli('wait', 't')).toMatchObject({ code: 1, json: { tasks: [{ ...lost, result: 'Half' }] } });
  expect((await world.json('resume', 't', '--wait')).result).toBe('resumed');
});

test('only the shim is killed: the agent is followed to its end', async () => {
  const world = new StandInWorld();
  await world.begin('t');
  await kill(world.starts('t')[0].ppid);
  expect((await world.cli('wait', 't', '--timeout', '1.5')).code).toBe(3);
  world.go('t');
  expect(await world.outcome('t')).toMatchObject({ status: 'completed', result: 't' });
});

test("an end that nobody watched is read from the log, without a write and without the user's later edits", async () => {
  const world = new StandInWorld().repository();
  const { pid } = await world.begin('t', [], [{ shell: 'touch "$(echo a)"' }, { answer: 'Done' }]);
  await kill(pid);
  world.go('t');
  await gone(world.starts('t')[0].ppid);
  await sleep(200);
  world.write('mine', '');
  const before = world.stateFiles();
  expect(await world.json('status', 't')).toMatchObject({ status: 'completed', changed_files: ['a'] });
  expect(world.stateFiles()).toEqual(before);
  expect((await world.json('result', 't', '--diff')).warnings).toEqual([expect.stringMatching(/`wait`.*records it/)]);
  const result = await world.json('result', 't');
  expect(result.result).toBe('Done');
  expect(await world.outcome('t')).toEqual(result);
});

test('the agent alone is killed: a failure, with the text so far', async () => {
  const world = new StandInWorld();
  await world.begin('t', [{ say: 'Half' }]);
  await kill(world.starts('t')[0].pid);
  expect(await world.outcome('t')).toMatchObject({ error: 'agent_failed', cause: 'no_result', result: 'Half' });
});

test('a slot follows the agent; a queued task whose supervisor died is held, not started', async () => {
  const world = new StandInWorld();
  world.configure('max_parallel: 1');
  await kill((await world.begin('first')).pid);
  const { pid } = await world.json('run', '--bg', '--task-id', 'second', '--', 'second');
  expect((await world.json('wait', 'second', '--timeout', '3')).status).toBe('queued');
  await kill(pid);
  world.go('first');
  const held = { status: 'held', held_for: 'resume', action: 'subagent-cli resume second' };
  expect(await world.json('status', 'second')).toMatchObject(held);
  expect(await world.cli('wait', 'second')).toMatchObject({ code: 3, json: { tasks: [held] } });
  expect(world.starts('second')).toEqual([]);
  expect((await world.json('cancel', 'second')).status).toBe('cancelled');
  expect((await world.json('resume', 'second', '--wait')).status).toBe('completed');
});

test('a stopped supervisor at the head of the queue does not block it', async () => {
  const world = new StandInWorld();
  world.configure('max_parallel: 1');
  await world.begin('first');
  const { pid } = await world.json('run', '--bg', '--task-id', 'stopped', '--', 'hi');
  process.kill(pid, 'SIGSTOP');
  world.go('first');
  expect((await world.json('run', '--', 'hi')).status).toBe('completed');
  expect((await world.json('cancel', 'stopped')).status).toBe('cancelled');
});

test('a timeout still holds after a takeover', async () => {
  const world = new StandInWorld();
  await kill((await world.begin('t', [], [], '--timeout', '4s')).pid);
  expect(await world.outcome('t')).toMatchObject({ error: 'timeout', cause: 'total' });
  expect(isAlive(world.starts('t')[0].pid)).toBe(false);
});

test('a supervisor that dies at birth is a failure with its stderr', async () => {
  const world = new StandInWorld();
  world.write(
    'crash.cjs',
    "if (process.argv[2] === '__supervise') { console.error('no memory left'); process.exit(1); }",
  );
  const env = { NODE_OPTIONS: `--require "${join(world.cwd, 'crash.cjs')}"` };
  const { code, json } = await world.call(['run', '--', 'hi'], { env });
  expect(json).toMatchObject({
    status: 'failed',
    error: 'lost',
    detail: expect.stringMatching(/died at birth.*no memory left/),
  });
  expect(code).toBe(1);
  expect((await world.json('resume', json.task_id, '--wait')).status).toBe('completed');
});

test('a pid that another process has got is neither believed nor signalled', async () => {
  const world = new StandInWorld();
  const [{ pid }, bystander] = [await world.begin('t'), await world.begin('bystander')];
  const [agent] = world.starts('t');
  await kill(pid, agent.ppid, agent.pid);
  for (const [name, text] of Object.entries(world.stateFiles())) {
    const reused = text
      .replace(`"pid":${pid},`, `"pid":${bystander.pid},`)
      .replace(`"pid":${agent.ppid},`, `"pid":${world.starts('bystander')[0].ppid},`);
    // `ps` gives start times in whole seconds.
    if (reused !== text)
      writeFileSync(
        join(world.home, name),
        reused.replace(/"start":(\d+)/, (_, start) => `"start":${start - 1}`),
      );
  }
  expect((await world.json('cancel', 't')).error).toBe('lost');
  world.go('bystander');
  expect((await world.outcome('bystander')).status).toBe('completed');
});

describe('the caller', () => {
  async function foreground() {
    const world = new StandInWorld();
    world.script('t', [{ mark: 'up' }, { until: 't-go' }, { answer: 'Done' }]);
    const caller = world.start(['run', '--task-id', 't', '--', 't'], { detached: true });
    await world.reached('up');
    return { world, ...caller };
  }

  test.each(['SIGKILL', 'SIGTERM', 'SIGHUP'])('gets %s with its process group: the task runs on', async (signal) => {
    const { world, child, done } = await foreground();
    const { pid } = await world.json('status', 't');
    expect(inspect(pid).parent).not.toBe(child.pid);
    process.kill(-child.pid, signal);
    await done;
    world.go('t');
    expect((await world.json('wait')).tasks).toMatchObject([{ task_id: 't', result: 'Done' }]);
  });

  test('gets Ctrl-C: the task is cancelled', async () => {
    const { world, child, done } = await foreground();
    process.kill(-child.pid, 'SIGINT');
    const { code, stdout } = await done;
    expect([code, JSON.parse(stdout).status, isAlive(world.starts('t')[0].pid)]).toEqual([1, 'cancelled', false]);
  });

  test('has stopped listening: the answer stays unread', async () => {
    const { world, child, done } = await foreground();
    child.stdout.destroy();
    world.go('t');
    await done;
    expect(await world.json('cleanup')).toMatchObject({ cleaned: 0, kept: ['t'] });
  });
});

test('a damaged record of a running task is written anew by its supervisor', async () => {
  const world = new StandInWorld();
  await world.begin('t');
  const file = join(
    world.home,
    Object.keys(world.stateFiles()).find((name) => name.endsWith('task.json')),
  );
  writeFileSync(file, readFileSync(file, 'utf8').slice(0, 50));
  expect(await world.json('status', 't')).toMatchObject({ task_id: 't', error: 'state_damaged' });
  expect(await world.json('cleanup', '--force')).toMatchObject({ cleaned: 0, kept: ['t'] });
  world.go('t');
  await eventually(async () => expect((await world.json('result', 't')).result).toBe('t'));
});

test('a running task whose record is damaged can still be cancelled', async () => {
  const world = new StandInWorld();
  await world.begin('t');
  writeFileSync(
    join(
      world.home,
      Object.keys(world.stateFiles()).find((name) => name.endsWith('task.json')),
    ),
    '',
  );
  expect([(await world.json('cancel', 't')).status, isAlive(world.starts('t')[0].pid)]).toEqual(['cancelled', false]);
});

test('a credential is masked by a recovery that never had it', async () => {
  const world = new StandInWorld();
  await kill(
    (await world.begin('t', [], [{ answer: 'It is sk-secret-123456' }], '--env', 'MY_TOKEN=sk-secret-123456')).pid,
  );
  world.go('t');
  expect((await world.outcome('t')).result).toBe('It is [masked]');
});

test("a worker that took over somebody's task does not take it along when it is cancelled", async () => {
  const world = new StandInWorld();
  await kill((await world.begin('other')).pid);
  await world.begin('worker', [{ shell: `"${process.execPath}" "${BUNDLE}" wait other --timeout 0.5 || true` }]);
  await world.cli('cancel', 'worker');
  world.go('other');
  expect((await world.outcome('other')).status).toBe('completed');
});

test('a task from a container that has ended is explained, can be cancelled, and in the end is lost', async () => {
  const world = new StandInWorld();
  const pids = [];
  for (const name of ['a', 'b'])
    pids.push((await world.begin(name)).pid, world.starts(name)[0].ppid, world.starts(name)[0].pid);
  await kill(...pids);
  for (const [name, text] of Object.entries(world.stateFiles())) {
    const moved = text.replace(/"pid":(\d+),[^}]*/, '"pid":$1,"start":1,"host":"gone","boot":"gone"');
    if (moved !== text) writeFileSync(join(world.home, name), moved);
  }
  const later = (minutes) => {
    const clock = world.write(
      `../${minutes}.cjs`,
      `const now = Date.now; Date.now = () => now() + ${minutes} * 60000;`,
    );
    return { env: { NODE_OPTIONS: `--require "${clock}"` } };
  };
  expect(await world.json('status', 'a')).toMatchObject({ status: 'running', pid: pids[0] });
  expect((await world.call(['status', 'a'], later(3))).json).toMatchObject({
    status: 'running',
    warnings: [expect.stringMatching(/cancel and resume/)],
  });
  expect((await world.call(['cancel', 'a'], later(3))).json.status).toBe('cancelled');
  expect((await world.call(['wait', 'b'], later(31))).json.tasks[0].error).toBe('lost');
});

test('a supervisor flushes the answer, the final state and their folders before it ends', async () => {
  const world = new StandInWorld();
  const spy = `const fs = require('node:fs');
const { fsync } = fs;
fs.fsync = (fd, done) =>
  setTimeout(() => fsync(fd, () => done(fs.appendFileSync(process.env.FLUSHED, fs.fstatSync(fd).ino + '\\n'))), 200);`;
  const env = { NODE_OPTIONS: `--require "${world.write('spy.cjs', spy)}"`, FLUSHED: world.write('flushed', '') };
  const { task_id, pid } = (await world.call(['run', '--bg', '--', 'hi'], { env })).json;
  await gone(pid);
  const inodeOf = (name) => String(statSync(join(world.home, 'tasks', task_id, name)).ino);
  const wanted = ['', 'task.json', 'attempt-1', 'attempt-1/answer'].map(inodeOf);
  expect(world.read('flushed').match(/\d+/g).sort()).toEqual(wanted.sort());
});

test('a supervisor that waits for an approval ends when the state folder is deleted', async () => {
  const world = new StandInWorld();
  const { task_id } = await world.json('run', '--bg', '--approval', '--', 'hi');
  const owner = () => JSON.parse(readFileSync(join(world.home, 'groups', task_id, 'owner-1'), 'utf8'));
  const { pid } = owner().identity;
  // Until it has read its task, it would end for the lack of that.
  await sleep(1000);
  expect(isAlive(pid)).toBe(true);
  rmSync(world.home, { recursive: true, maxRetries: 3 });
  await gone(pid);
});
