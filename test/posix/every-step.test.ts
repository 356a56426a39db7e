import { existsSync, lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { eventually, expectRefusal, StandInWorld } from '../support/world.js';

const FAULTS = join(import.meta.dirname, '../support/faults.cjs');
const SEED = Number(process.env.SEED ?? 20_270_102);

const listed = (folder) => (existsSync(folder) ? readdirSync(folder) : []);

/** Tries a fault at step 1, 2, 3, … of a command, until the command gets through untouched. */
async function atEveryStep(FAULT_IN, FAULT_KIND, leastSteps, trial, stride = 1) {
  const world = new StandInWorld().repository();
  // With one slot, a slot that leaks stops the next task.
  world.configure('max_parallel: 1');
  const firstCommands = await fc.sample(fc.constantFrom('status', 'result', 'wait', 'resume', 'logs'), {
    seed: SEED,
    numRuns: 1000,
  });
  for (let step = 1 + (SEED % stride); ; step += stride) {
    const FAULT_NOTE = world.path(`fault-${step}`);
    const env = { NODE_OPTIONS: `--require "${FAULTS}"`, FAULT_IN, FAULT_KIND, FAULT_NOTE, FAULT_STEP: String(step) };
    const name = world.script(`t${step}`, [{ write: [`t${step}`, 'x'] }, { answer: 'Done' }]);
    await trial({ world, name, env, firstCommand: firstCommands[step] });
    if (lstatSync(FAULT_NOTE, { throwIfNoEntry: false })) continue;
    expect(step).toBeGreaterThan(leastSteps);
    break;
  }
  expect((await world.json('wait')).counts.running).toBeUndefined();
  await eventually(() => expect(world.heldSlots().filter((name) => name.includes('/held/'))).toEqual([]));
}

/** Whatever happened, the task ends completed, having run exactly once. */
async function expectOneRun(world, name) {
  let task = await world.outcome(name);
  if (task.status !== 'completed') {
    // Only a task that waits for its check may have run already.
    expect(world.starts(name).length, `${name} is ${JSON.stringify(task)}`).toBe(
      task.status === 'held' && task.result ? 1 : 0,
    );
    expect(task.action).toMatch(`subagent-cli resume ${name}`);
    task = await world.json('resume', name, '--wait');
  }
  expect(task).toMatchObject({ task_id: name, status: 'completed', result: 'Done', changed_files: [name] });
  expect(world.starts(name)).toHaveLength(1);
}

test.each([
  ['is killed', 'kill', 25],
  ['meets a full disk', 'full', 8],
])('a supervisor that %s at any step loses nothing and repeats nothing', { timeout: 240_000 }, (_, kind, least) =>
  atEveryStep('__supervise', kind, least, async ({ world, name, env, firstCommand }) => {
    expect((await world.call(['run', '--bg', '--task-id', name, '--', name], { env })).code).toBe(0);
    expect((await world.start([firstCommand, name]).done).code).not.toBe(2);
    await expectOneRun(world, name);
  }),
);

test(
  'a supervisor that is killed in a worktree task, its check or its apply loses and repeats nothing',
  { timeout: 900_000 },
  () =>
    atEveryStep(
      '__supervise',
      'kill',
      100,
      async ({ world, name, env, firstCommand }) => {
        await world.call(['run', '--bg', '--task-id', name, '--verify', `test -f ${name}`, '--apply', '--', name], {
          env,
        });
        expect((await world.start([firstCommand, name]).done).code).not.toBe(2);
        await expectOneRun(world, name);
        expect(await world.json('apply', name), name).toMatchObject({ applied: true });
        expect([world.read(name), world.read('.subagent-apply/.gitignore')], name).toEqual(['x', undefined]);
        await eventually(async () => expect(await world.json('cleanup', name), name).toEqual({ cleaned: 1 }));
        expect(
          [world.git('worktree', 'list').trim().split('\n').length, world.git('for-each-ref', 'refs/subagent-*')],
          name,
        ).toEqual([1, '']);
      },
      Number(process.env.STRIDE ?? 9),
    ),
);

test('a caller that is killed at any step can repeat its request', { timeout: 240_000 }, () =>
  atEveryStep('run', 'kill', 15, async ({ world, name, env }) => {
    const args = ['run', '--bg', '--task-id', name, '--', name];
    await world.start(args, { env }).done;
    if ((await world.cli('status', name)).code === 2) await world.cli(...args);
    await expectOneRun(world, name);
  }),
);

test(
  'a caller that is killed while it stores a group leaves no part to run, and nothing after `cleanup`',
  { timeout: 240_000 },
  () =>
    atEveryStep(
      'run',
      'kill',
      25,
      async ({ world, name, env }) => {
        const items = world.write('../items', `${name}\n${world.script(`${name}b`, [{ answer: 'Done' }])}`);
        const { code } = await world.start(['run', '--bg', '--worktree', '--each-line', items, '--', '{item}'], { env })
          .done;
        const { counts, tasks } = await world.json('wait');
        if (counts.cancelled)
          expectRefusal(await world.cli('resume', tasks[0].task_id), 'invalid_usage', /nothing ran/);
        expect(
          Object.keys(counts).filter((status) => status !== 'cancelled' || code === 0),
          name,
        ).toEqual(counts.completed === 2 ? ['completed'] : []);
        expect((await world.json('cleanup', '--force')).kept, name).toBeUndefined();
        const left = ['tasks', 'worktrees', 'workspaces'].flatMap((folder) => listed(join(world.home, folder)));
        const groups = listed(join(world.home, 'groups')).filter((key) =>
          existsSync(join(world.home, 'groups', key, 'group.json')),
        );
        expect([left, groups, world.git('for-each-ref', 'refs/subagent-*')], name).toEqual([[], [], '']);
      },
      Number(process.env.STRIDE ?? 3),
    ),
);

test('a caller that meets a full disk at any step is refused, and leaves no task', { timeout: 240_000 }, () =>
  atEveryStep('run', 'full', 10, async ({ world, name, env }) => {
    const reply = await world.call(['run', '--bg', '--task-id', name, '--', name], { env });
    if (reply.code === 0) return expectOneRun(world, name);
    expectRefusal(reply, 'state_unwritable', /full disk/);
    expectRefusal(await world.cli('status', name), 'task_not_found', name);
    expect(world.starts(name)).toEqual([]);
  }),
);
