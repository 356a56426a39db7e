import { lstatSync } from 'node:fs';
import { relative, resolve, sep } from 'node:path';
import { messageOf } from '../model/error.js';
import type { Reading } from '../model/reading.js';
import { mentionsPath } from '../model/shell.js';
import { currentAttempt, type Task } from '../model/task.js';
import { oneLine } from '../model/text.js';
import { bestEffort } from '../os/files.js';
import { attemptFile } from '../store/paths.js';
import { readTask } from '../store/tasks.js';
import { addWriter, hadNeighbour, noteNeighbour, removeWriter } from '../store/writers.js';
import { findRepository } from '../workspace/repository.js';
import { changedSince, dropIndexes, readSnapshot, takeSnapshot } from '../workspace/snapshot.js';
import { isAgentGone } from './agent-life.js';

/** File times come from a coarser clock than ours. */
const CLOCK_SLACK_MS = 50;

const MAX_UNCLAIMED = 10;

export interface Changes {
  files?: string[];
  warning?: string;
}

function snapshotFolder(task: Task): string {
  return attemptFile(task.key, currentAttempt(task), 'snapshot');
}

function checkoutOf({ request }: Task): ReturnType<typeof findRepository> {
  return request.access === 'read' && !request.custom ? undefined : findRepository(request.cwd);
}

/** Call before the agent starts. A repository that git cannot read does not stop the task; this returns why. */
export async function beginChanges(task: Task): Promise<string | undefined> {
  const repository = checkoutOf(task);
  if (!repository) return undefined;
  for (const other of addWriter(repository.root, task.key)) meetWriter(repository.root, task.key, other);
  return takeSnapshot(repository, snapshotFolder(task)).then(() => undefined, gitWarning);
}

function meetWriter(root: string, own: string, other: string): void {
  const task = bestEffort(() => readTask(other));
  const state = task?.state;
  if (!task || (state?.phase !== 'starting' && state?.phase !== 'running')) {
    removeWriter(root, other);
    return;
  }
  noteNeighbour(root, other);
  if (state.phase === 'starting' || !isAgentGone(task, state)) noteNeighbour(root, own);
}

/** `endedAt` is given when the agent ended unwatched, so that the user's later edits are not put down to it. */
export async function findChanges(task: Task, reading: Reading, endedAt?: number): Promise<Changes> {
  try {
    const snapshot = readSnapshot(snapshotFolder(task));
    const root = snapshot?.checkouts[0]?.root;
    if (!snapshot || !root) return {};
    const changed = await changedSince(snapshot, snapshotFolder(task));
    const isShared = hadNeighbour(root, task.key);
    const isInDoubt = (path: string): boolean =>
      isShared ||
      (endedAt !== undefined && (bestEffort(() => lstatSync(path).ctimeMs) ?? 0) > endedAt + CLOCK_SLACK_MS);
    const isNamed = namedBy(reading, task.request.cwd);
    const own = changed.filter((path) => !isInDoubt(path) || isNamed(path));
    const shown = (paths: string[]): string[] => paths.map((path) => relative(root, path).replaceAll(sep, '/')).sort();
    // A generator or a formatter changes files that its command does not name.
    const unclaimed = isShared && reading.writingCommands.size > 0 ? changed.filter((path) => !isNamed(path)) : [];
    const some = JSON.stringify(shown(unclaimed).slice(0, MAX_UNCLAIMED));
    const warning = `Another task wrote here too. Changed by it or by this task's commands (${unclaimed.length}): ${some}`;
    return { files: shown(own), warning: unclaimed.length > 0 ? warning : undefined };
  } catch (error) {
    return { warning: gitWarning(error) };
  }
}

/** Call with the task as it was while running, once the attempt's end is on record. */
export function endChanges(task: Task): void {
  bestEffort(() => {
    const repository = checkoutOf(task);
    if (repository) removeWriter(repository.root, task.key);
    const snapshot = readSnapshot(snapshotFolder(task));
    if (snapshot) dropIndexes(snapshot, snapshotFolder(task));
  });
}

function namedBy({ written, writingCommands }: Reading, cwd: string): (path: string) => boolean {
  const paths = new Set([...written].map((path) => resolve(cwd, path)));
  const commands = [...writingCommands].join('\n');
  return (path) => paths.has(path) || mentionsPath(commands, path) || mentionsPath(commands, relative(cwd, path));
}

function gitWarning(error: unknown): string {
  return `changed_files is unknown, as git failed: ${oneLine(messageOf(error), 300)}`;
}
