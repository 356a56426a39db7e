import { mkdirSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { read } from '../../adapters/custom/check.js';
import type { Failure } from '../../model/failure.js';
import { MAX_LOG_BYTES } from '../../model/limits.js';
import type { ProcessTree } from '../../model/process.js';
import { mask, secretForms } from '../../model/secrets.js';
import { commandOf } from '../../model/step.js';
import type { Task } from '../../model/task.js';
import { fingerprint } from '../../model/text.js';
import { LOG_TOO_LARGE, timeout } from '../../model/watchdog.js';
import { inWorktree, type Worktree } from '../../model/worktree.js';
import { startAwakeClock } from '../../os/clock.js';
import { bestEffort, removeFile, writeAtomic } from '../../os/files.js';
import { killTree } from '../../os/kill.js';
import { launch, newMarker } from '../../os/launch.js';
import { Tail } from '../../os/tail.js';
import { readRecord, serialize } from '../../store/format.js';
import { worktreeFolder } from '../../store/paths.js';
import { removeWorkspace, workspaceFolder } from '../../store/workspaces.js';
import { provide } from '../../workspace/provide.js';
import { checkOut, removeWorktree } from '../../workspace/worktree.js';
import { checkCommand, checkOutcome } from '../check-command.js';
import { envKeyOf, type GivenEnv } from '../given-env.js';

const TICK_MS = 200;

type Step = 'setup' | 'verify';

export interface Trial {
  /** Whoever has the claim on this target is the only one who uses its scratch worktree. */
  target: string;
  commit: string;
  /** Tasks with a worktree. Each of their verify commands runs once. */
  tasks: Task[];
  givenEnv: GivenEnv;
  signal?: AbortSignal;
}

/** Runs the tasks' checks on the merged whole, in a worktree of its own. */
export async function checkWhole({
  target,
  commit,
  tasks,
  givenEnv,
  signal,
}: Trial): Promise<(Failure & { output?: string }) | undefined> {
  const checked = tasks.filter((task) => commandOf(task, 'verify'));
  const key = `check-${fingerprint(target)}`;
  const moved = checked.map((task) => ({
    ...task,
    worktree: { ...(task.worktree as Worktree), key, path: worktreeFolder(key) },
  }));
  const worktree = moved[0]?.worktree;
  if (!worktree) return undefined;
  await clear(worktree);
  try {
    await checkOut({ ...worktree, start: commit, work: commit });
    await provide(
      worktree,
      moved.some((task) => !commandOf(task, 'setup')),
    );
    for (const step of ['setup', 'verify'] as const) {
      for (const task of distinct(moved, step)) {
        mkdirSync(inWorktree(worktree, task.request.cwd), { recursive: true });
        const failure = await runCheck(task, step, givenEnv[envKeyOf(task.request)] ?? {}, signal);
        if (failure) return failure;
      }
    }
    return undefined;
  } finally {
    await clear(worktree).catch(() => {});
  }
}

function distinct(tasks: Task[], step: Step): Task[] {
  const identity = (task: Task): string => {
    const line = commandOf(task, step);
    return JSON.stringify([
      line,
      task.request.cwd,
      task.request.env_id,
      /\{item\}|SUBAGENT_ITEM/.test(line ?? '') && task.item,
    ]);
  };
  return [...new Map(tasks.filter((task) => commandOf(task, step)).map((task) => [identity(task), task])).values()];
}

function treeFile(key: string): string {
  return join(workspaceFolder(key), 'process.json');
}

/** Also after an apply that was killed, whose check may still be running. */
async function clear(worktree: Worktree): Promise<void> {
  const left = bestEffort(() =>
    readRecord<{ tree: ProcessTree }>(treeFile(worktree.key), '', ({ tree }) => tree.leader.pid > 1),
  );
  if (left) await killTree(left.tree);
  await removeWorktree(worktree);
  removeWorkspace(worktree.key);
}

async function runCheck(
  task: Task,
  step: Step,
  given: Record<string, string>,
  signal?: AbortSignal,
): Promise<(Failure & { output?: string }) | undefined> {
  const { key } = task.worktree as Worktree;
  const [folder, marker, clock] = [workspaceFolder(key), newMarker(), startAwakeClock()];
  const log = join(folder, 'output');
  removeFile(log);
  const program = checkCommand(task, step, given, folder);
  const launched = await launch({
    ...program,
    marker,
    files: { stdin: devNull, stdout: log, stderr: log, exit: join(folder, 'exit') },
  });
  const [reader, secrets] = [read(task.request, Date.now), [process.env, given].flatMap(secretForms)];
  const lines = (bytes: Buffer): void => {
    for (const line of mask(bytes.toString(), secrets).replace(/\n$/, '').split('\n')) reader.stdout(line);
  };
  const tail = new Tail(log, { lines, skipped: () => {} });
  try {
    writeAtomic(treeFile(key), serialize({ tree: launched.tree }));
    launched.open();
    const ended = launched.exited.then((exitCode) => ({ exitCode }));
    for (let [size, lastOutputAt] = [0, 0]; ; ) {
      const end = await Promise.race([ended, sleep(TICK_MS)]);
      signal?.throwIfAborted();
      for (tail.measure(); tail.size <= MAX_LOG_BYTES && tail.read(); );
      const now = clock();
      if (tail.size !== size) [size, lastOutputAt] = [tail.size, now];
      const stop =
        size > MAX_LOG_BYTES ? LOG_TOO_LARGE : timeout({ now, runningMs: now, lastOutputAt }, task.request.options);
      if (stop && !end) return { ...stop, detail: stop.detail.replace('The agent', `\`${commandOf(task, step)}\``) };
      if (!end) continue;
      tail.flush();
      const [final] = reader.end?.({}) ?? [];
      const output = (final?.type === 'final' && final.answer) || '';
      const outcome = checkOutcome(task, step, output, end.exitCode);
      return outcome.phase === 'failed' ? { ...outcome.failure, action: undefined, output } : undefined;
    }
  } finally {
    launched.abandon();
    await launched.kill();
  }
}
