// Many groups at once, each with a mishap of its own. SOAK_TASKS=1000 makes it long, and SEED chooses other mishaps.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { eventually, StandInWorld, writes } from '../support/world.js';

const FAULTS = join(import.meta.dirname, '../support/faults.cjs');
const [SEED, TASKS] = [Number(process.env.SEED ?? 20_270_104), Number(process.env.SOAK_TASKS ?? 28)];
const [GROUP_SIZE, GROUPS_AT_ONCE] = [4, 4];

/** Says whether the process was there. */
function signal(pid, name) {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}

async function pause(pid, ms) {
  signal(pid, 'SIGSTOP');
  await sleep(ms);
  signal(pid, 'SIGCONT');
}

/** A reply has a `pid` only while that supervisor lives. */
async function toSupervisor(world, id, act) {
  const { pid, tasks = [] } = await world.json('status', id);
  const live = pid ?? tasks.find((task) => task.pid)?.pid;
  if (live) await act(live);
}

const MISHAPS = {
  cancel: ({ world, id }) => world.cli('cancel', id),
  'caller killed': ({ caller }) => caller.kill('SIGKILL'),
  'caller stopped': ({ caller, ms }) => caller.exitCode === null && pause(caller.pid, ms),
  'supervisor killed': ({ world, id }) => toSupervisor(world, id, (pid) => signal(pid, 'SIGKILL')),
  'supervisor stopped': ({ world, id, ms }) => toSupervisor(world, id, (pid) => pause(pid, ms)),
  'both killed': ({ world, id, caller }) =>
    toSupervisor(world, id, (pid) => [caller.kill('SIGKILL'), signal(pid, 'SIGKILL')]),
  'disk full': () => {},
};

const AGENT_MISHAPS = [
  [],
  [],
  [{ shell: 'kill -KILL $PPID' }],
  [{ shell: 'kill -STOP $PPID; sleep 1; kill -CONT $PPID' }],
];

const fates = fc.record({
  ms: fc.noBias(fc.integer({ min: 0, max: 2500 })),
  step: fc.noBias(fc.integer({ min: 1, max: 120 })),
  agents: fc.array(fc.constantFrom(...AGENT_MISHAPS), { minLength: GROUP_SIZE, maxLength: GROUP_SIZE }),
});

async function soakGroup(world, id, mishap, { ms, step, agents }) {
  const names = agents.map((steps, index) => {
    const work = writes({ [`${id}t${index}`]: 'x' });
    return world.script(`${id}t${index}`, [{ sleep: 100 }, ...steps, ...work], work);
  });
  const args = ['run', '--task-id', id, '--worktree', '--each-line', world.write(`../${id}`, names.join('\n'))];
  const full = {
    FAULT_IN: '__supervise',
    FAULT_KIND: 'full',
    FAULT_STEP: String(step),
    FAULT_NOTE: world.path(`${id}.full`),
  };
  const env = mishap === 'disk full' ? { NODE_OPTIONS: `--require "${FAULTS}"`, ...full } : {};
  const { child: caller, done } = world.start([...args, '--', '{item}'], { env });
  await sleep(ms);
  await MISHAPS[mishap]({ world, id, caller, ms });
  await done;
  if ((await world.cli('status', id)).code === 2) await world.cli(...args, '--bg', '--', '{item}');
  const story = `${id}: ${mishap} after ${ms} ms`;
  let reply = await world.json('wait', id);
  // One for the group's mishap, and one for an agent's that it has put off.
  for (let round = 0; round < 2 && reply.status !== 'completed'; round++)
    reply = await world.json('resume', id, '--wait');
  expect(reply.counts, `${story}\n${JSON.stringify(reply)}`).toEqual({ completed: GROUP_SIZE });
  for (const { task_id, item } of reply.tasks) {
    const { attempts = [{}] } = await world.json('result', task_id);
    const told = `${story}, ${item}: ${JSON.stringify(attempts)}`;
    expect(world.starts(item).length, told).toBeLessThanOrEqual(attempts.length);
    expect(
      attempts.slice(0, -1).filter(({ status }) => status === 'completed'),
      told,
    ).toEqual([]);
  }
  expect(await world.json('apply', id), story).toMatchObject({ applied: true });
  expect(
    names.map((name) => world.read(name)),
    story,
  ).toEqual(names.map(() => 'x'));
  return names.flatMap((name) => world.starts(name).map(({ pid }) => pid));
}

test('no task is lost, repeated or stuck, and nothing is left over', { timeout: 90_000 + 2000 * TASKS }, async () => {
  const world = new StandInWorld().repository();
  world.configure('max_parallel: 6');
  const groups = (await fc.sample(fates, { seed: SEED, numRuns: Math.ceil(TASKS / GROUP_SIZE) })).entries();
  const [kinds, agents] = [Object.keys(MISHAPS), []];
  const lane = async () => {
    for (const [index, fate] of groups) {
      const pids = await soakGroup(world, `g${index}`, kinds[index % kinds.length], fate);
      await eventually(() => expect(pids.filter((pid) => signal(pid, 0))).toEqual([]));
      agents.push(...pids);
    }
  };
  await Promise.all(Array.from({ length: GROUPS_AT_ONCE }, lane));
  expect(agents.length).toBeGreaterThan(TASKS);
  await world.cli('wait');
  const { cleaned, kept } = await world.json('cleanup');
  // A caller that is killed as it submits leaves some more, which are cancelled.
  expect([cleaned >= TASKS, kept]).toEqual([true, undefined]);
  const left = ['tasks', 'worktrees', 'workspaces'].flatMap((folder) => readdirSync(join(world.home, folder)));
  expect([left, world.heldSlots(), world.git('worktree', 'list').trim().split('\n').length]).toEqual([[], [], 1]);
  expect(world.git('for-each-ref', 'refs/subagent-*')).toBe('');
});
