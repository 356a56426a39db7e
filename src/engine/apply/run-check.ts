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
import { LOG_TOO_LARGE, timeout } from '../../model/watchdog.js';
import type { Worktree } from '../../model/worktree.js';
import { startAwakeClock } from '../../os/clock.js';
import { bestEffort, removeFile, writeAtomic } from '../../os/files.js';
import { killTree } from '../../os/kill.js';
import { launch, newMarker } from '../../os/launch.js';
import { Tail } from '../../os/tail.js';
import { readRecord, serialize } from '../../store/format.js';
import { workspaceFolder } from '../../store/workspaces.js';
import { checkCommand, checkOutcome } from '../check-command.js';

const TICK_MS = 200;

export type Step = 'setup' | 'verify';

export type CheckFailure = Failure & { output?: string };

function treeFile(key: string): string {
  return join(workspaceFolder(key), 'process.json');
}

/** A check goes on when its apply is killed. */
export async function stopLeftCheck(key: string): Promise<void> {
  const left = bestEffort(() =>
    readRecord<{ tree: ProcessTree }>(treeFile(key), '', ({ tree }) => tree.leader.pid > 1),
  );
  if (left) await killTree(left.tree);
}

/** Runs one command in the task's worktree, under the task's timeouts. */
export async function runCheck(
  task: Task,
  step: Step,
  given: Record<string, string>,
  signal?: AbortSignal,
): Promise<CheckFailure | undefined> {
  const { key } = task.worktree as Worktree;
  const [folder, marker, clock] = [workspaceFolder(key), newMarker(), startAwakeClock()];
  const log = join(folder, 'output');
  removeFile(log);
  const program = await checkCommand(task, step, given, { folder, marker });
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
    for (let [size, lastOutputAt] = [0, 0]; ;) {
      const end = await Promise.race([ended, sleep(TICK_MS)]);
      signal?.throwIfAborted();
      for (tail.measure(); tail.size <= MAX_LOG_BYTES && tail.read(););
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
