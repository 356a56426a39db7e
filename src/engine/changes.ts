import { lstatSync } from 'node:fs';
import { join, relative, resolve, sep } from 'node:path';
import { messageOf } from '../model/error.js';
import { isWithin } from '../model/path.js';
import type { Reading } from '../model/reading.js';
import { mentionsPath } from '../model/shell.js';
import { type Attempt, currentAttempt, type Task } from '../model/task.js';
import { oneLine } from '../model/text.js';
import { bestEffort, changedAt } from '../os/files.js';
import { attemptFile } from '../store/paths.js';
import { readTask } from '../store/tasks.js';
import { addWriter, neighboursOf, noteNeighbour, removeWriter } from '../store/writers.js';
import { findRepository, type Repository } from '../workspace/repository.js';
import { changedSince, dropIndexes, readSnapshot, recordChanges, takeSnapshot } from '../workspace/snapshot.js';
import { isAgentGone } from './agent-life.js';

/** File times come from a coarser clock than ours. */
export const CLOCK_SLACK_MS = 50;

const MAX_UNCLAIMED = 10;

export interface Changes extends Pick<Attempt, 'neighbours' | 'touched' | 'unclaimed'> {
  /** The same files, as absolute paths and as a reply shows them. */
  paths?: string[];
  files?: string[];
  warning?: string;
}

function snapshotFolder(task: Task): string {
  return attemptFile(task.key, currentAttempt(task), 'snapshot');
}

/** Where the task writes, if it works in place: its checkout, or outside git its folder, if its CLI tells of writes. */
export function placeOf({ request, worktree }: Task): { root: string; repository?: Repository } | undefined {
  if (worktree || (request.access === 'read' && !request.custom)) return undefined;
  const repository = findRepository(request.cwd);
  if (repository) return { root: repository.root, repository };
  return request.cli === 'text' ? undefined : { root: request.cwd };
}

/** Call before the agent starts. A repository that git cannot read does not stop the task; this returns why. */
export async function beginChanges(task: Task): Promise<string | undefined> {
  const { root, repository } = placeOf(task) ?? {};
  if (!root) return undefined;
  for (const other of addWriter(root, task.key)) meetWriter(root, task, other);
  return repository && takeSnapshot(repository, snapshotFolder(task)).then(() => undefined, gitWarning);
}

function meetWriter(root: string, own: Task, other: string): void {
  const task = bestEffort(() => readTask(other));
  const state = task?.state;
  if (!task || (state?.phase !== 'starting' && state?.phase !== 'running')) {
    removeWriter(root, other);
    return;
  }
  noteNeighbour(root, other, `${own.key}/${currentAttempt(own)}`);
  if (state.phase === 'starting' || !isAgentGone(task, state))
    noteNeighbour(root, own.key, `${other}/${currentAttempt(task)}`);
}

/** `endedAt` is given when the agent ended unwatched, so that the user's later edits are not put down to it. */
export async function findChanges(task: Task, reading: Reading, endedAt?: number): Promise<Changes> {
  try {
    const snapshot = readSnapshot(snapshotFolder(task));
    const root = (snapshot?.checkouts[0] ?? placeOf(task))?.root;
    if (!root) return {};
    const changed = snapshot ? await changedSince(snapshot, snapshotFolder(task)) : [];
    const neighbours = neighboursOf(root, task.key);
    const isShared = neighbours.length > 0;
    const isInDoubt = (path: string): boolean =>
      isShared ||
      (endedAt !== undefined && (bestEffort(() => changedAt(lstatSync(path))) ?? 0) > endedAt + CLOCK_SLACK_MS);
    const isNamed = namedBy(reading, task.request.cwd);
    const own = changed.filter((path) => !isInDoubt(path) || isNamed(path));
    const shown = (paths: string[]): string[] => paths.map((path) => relative(root, path).replaceAll(sep, '/')).sort();
    // A generator or a formatter changes files that its command does not name.
    const unclaimed =
      isShared && (reading.writingCommands.size > 0 || task.request.cli === 'text')
        ? changed.filter((path) => !isNamed(path))
        : [];
    const some = JSON.stringify(shown(unclaimed).slice(0, MAX_UNCLAIMED));
    const warning = `Another task wrote here too. Changed by it or by this task's commands (${unclaimed.length}): ${some}`;
    const written = [...reading.written]
      .map((path) => resolve(task.request.cwd, path))
      .filter((path) => isWithin(root, path));
    return {
      paths: own,
      files: snapshot && shown(own),
      unclaimed: unclaimed.length > 0 ? shown(unclaimed) : undefined,
      warning: unclaimed.length > 0 ? warning : undefined,
      ...(isShared && { neighbours, touched: shown([...new Set([...own, ...written])]) }),
    };
  } catch (error) {
    return { warning: gitWarning(error) };
  }
}

/** Keeps the changed files as the attempt left them. Without that there is only no diff, so it may fail. */
export async function keepChanges(task: Task, { paths = [], unclaimed = [] }: Changes): Promise<void> {
  const folder = snapshotFolder(task);
  const snapshot = paths.length + unclaimed.length > 0 ? bestEffort(() => readSnapshot(folder)) : undefined;
  const others = unclaimed.map((file) => join(snapshot?.checkouts[0]?.root ?? '', file));
  if (snapshot) await recordChanges(snapshot, folder, [...paths, ...others]).catch(() => {});
}

/** Call with the task as it was while running, once the attempt's end is on record. */
export function endChanges(task: Task): void {
  bestEffort(() => {
    const place = placeOf(task);
    if (place) removeWriter(place.root, task.key);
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
