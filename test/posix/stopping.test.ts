import { spawn } from 'node:child_process';
import { statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { gone, inspect, isAlive, kill, pidIn } from '../support/processes.js';
import { BUNDLE, HANG, StandInWorld } from '../support/world.js';

/** Its parent exits at once, and it is in a session of its own. */
const daemon = (prefix = '') => ({ detach: ['/bin/sh', '-c', `${prefix} /bin/sleep 300 & echo $! > daemon.pid`] });
const daemonOf = (world) => pidIn(join(world.cwd, 'daemon.pid'));

test.each(['lives', 'was killed'])(
  'cancel ends a re-parented child that ignores TERM (the supervisor %s)',
  async (supervisor) => {
    const world = new StandInWorld();
    const { pid } = await world.begin('t', [{ ignoreTerm: true }, daemon('trap "" TERM;')]);
    const [child, [agent]] = [await daemonOf(world), world.starts('t')];
    await world.begin('neighbour');
    const bystander = spawn('/bin/sleep', ['300']);
    onTestFinished(() => bystander.kill());
    expect(inspect(child).group).not.toBe(inspect(agent.pid).group);
    if (supervisor === 'was killed') await kill(pid);
    const { code, json } = await world.cli('cancel', 't');
    expect([code, json.status, json.survivors]).toEqual([0, 'cancelled', undefined]);
    expect([child, agent.pid, agent.ppid].filter(isAlive)).toEqual([]);
    expect([bystander.pid, world.starts('neighbour')[0].pid].map(isAlive)).toEqual([true, true]);
    await gone(pid);
  },
);

test("a success ends what is left in the CLI's own group, and spares a server until `cancel`", async () => {
  const world = new StandInWorld();
  const straggler = { child: ['/bin/sh', '-c', 'echo $$ > straggler.pid; exec /bin/sleep 300'] };
  await world.begin('t', [daemon(), straggler]);
  const pids = [await daemonOf(world), await pidIn(join(world.cwd, 'straggler.pid'))];
  world.go('t');
  await world.outcome('t');
  expect(pids.map(isAlive)).toEqual([true, false]);
  expect((await world.json('cancel', 't')).status).toBe('completed');
  expect(isAlive(pids[0])).toBe(false);
});

test('a failure leaves nothing running, also when it is found later', async () => {
  const world = new StandInWorld();
  const { pid } = await world.begin('t', [daemon()]);
  const [child, [agent]] = [await daemonOf(world), world.starts('t')];
  await kill(pid, agent.ppid, agent.pid);
  expect((await world.outcome('t')).error).toBe('lost');
  expect(isAlive(child)).toBe(false);
});

test("cancel reaches a worker's own workers", async () => {
  const world = new StandInWorld();
  world.script('inner', [{ mark: 'inner-up' }, HANG]);
  await world.begin('outer', [{ shell: `"${process.execPath}" "${BUNDLE}" run --bg --task-id inner -- inner` }]);
  await world.reached('inner-up');
  await world.cli('cancel', 'outer');
  expect(isAlive(world.starts('inner')[0].pid)).toBe(false);
  expect((await world.json('status', 'inner')).status).toBe('cancelled');
});

test('SIGTERM to a supervisor cancels its task', async () => {
  const world = new StandInWorld();
  process.kill((await world.begin('t')).pid, 'SIGTERM');
  expect((await world.outcome('t')).status).toBe('cancelled');
});

test('a log past 1 GB ends its task', async () => {
  const world = new StandInWorld();
  await world.begin('t');
  const log = Object.keys(world.stateFiles()).find((name) => name.endsWith('stdout'));
  truncateSync(join(world.home, log), 2 ** 30 + 1);
  expect(await world.outcome('t')).toMatchObject({ error: 'agent_failed', cause: 'output_limit' });
});

test('the state is private', async () => {
  const world = new StandInWorld();
  const { pid } = await world.begin('t');
  world.go('t');
  await gone(pid);
  const paths = ['.', 'tasks', ...Object.keys(world.stateFiles()).filter((name) => !name.includes('/exit-'))];
  expect(paths.filter((name) => statSync(join(world.home, name)).mode & 0o077)).toEqual([]);
});
