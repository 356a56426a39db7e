import { existsSync, linkSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ERROR_OF_CAUSE } from '../model/failure.js';
import type { State, Task } from '../model/task.js';
import {
  makeFolder,
  PRIVATE_FILE,
  removeOlderThan,
  removeTree,
  rename,
  unlessMissing,
  writeAtomic,
} from '../os/files.js';
import { damaged, readRecord, serialize } from './format.js';
import { attemptFile, attemptFolder, homePath, issueFile, promptFile, taskFolder } from './paths.js';

const TASK_FILE = 'task.json';
/** Another removal may be looking at a task there, and put it back. */
const TRASH_KEEP_MS = 3_600_000;

/** `twin` is a task that has the same prompt, which is then stored once. */
export function createTask(task: Task, prompt: string, twin?: string): void {
  makeFolder(taskFolder(task.key));
  if (twin) linkSync(promptFile(twin), promptFile(task.key));
  else writeFileSync(promptFile(task.key), prompt, { mode: PRIVATE_FILE, flag: 'wx' });
  saveTask(task);
}

export function saveIssue(key: string, text: string): void {
  makeFolder(taskFolder(key));
  writeFileSync(issueFile(key), text, { mode: PRIVATE_FILE });
}

export function saveTask(task: Task): void {
  writeAtomic(join(taskFolder(task.key), TASK_FILE), serialize(task));
}

/** The files that hold a finished task's outcome, and their folders. */
export function outcomePaths({ key, attempts }: Task): string[] {
  const answers = attempts.flatMap(({ answer_bytes }, index) =>
    answer_bytes ? [attemptFile(key, index + 1, 'answer'), attemptFolder(key, index + 1)] : [],
  );
  return [...answers, join(taskFolder(key), TASK_FILE), taskFolder(key)];
}

export function taskExists(key: string): boolean {
  return existsSync(taskFolder(key));
}

export function readTask(key: string, folder: string = taskFolder(key)): Task | undefined {
  const path = join(folder, TASK_FILE);
  const task = readRecord<Task>(path, key, (stored) => stored.key === key && isWhole(stored));
  // An attempt's folder is made only after the record, so here the record is not just about to appear.
  if (!task && existsSync(join(folder, 'attempt-1'))) throw damaged(path, 'it is missing', key);
  return task;
}

function isWhole({ group, project, request, state, attempts, created_at }: Task): boolean {
  return (
    [group, project, request.agent, request.cwd].every((field) => typeof field === 'string') &&
    [request.env, attempts].every(Array.isArray) &&
    attempts.every(({ outcome }) => outcome.phase !== undefined) &&
    Number.isFinite(created_at) &&
    isWholeState(state)
  );
}

function isWholeState(state: State): boolean {
  if (state.phase === 'running') return state.tree.leader.pid > 1 && /^\d{15}$/.test(state.tree.marker);
  if (state.phase === 'failed') return state.failure.cause in ERROR_OF_CAUSE;
  return ['queued', 'held', 'starting', 'completed', 'cancelled', 'skipped'].includes(state.phase);
}

export function readPrompt(key: string): string {
  return readFileSync(promptFile(key), 'utf8');
}

export function saveAnswer(key: string, attempt: number, answer: string): void {
  if (answer) writeAtomic(attemptFile(key, attempt, 'answer'), answer);
}

export function readAnswer(key: string, attempt: number, expectedBytes: number): string {
  const path = attemptFile(key, attempt, 'answer');
  const bytes = unlessMissing(() => readFileSync(path));
  if (bytes?.length === expectedBytes) return bytes.toString();
  throw damaged(path, `it has ${bytes?.length ?? 0} of the answer's ${expectedBytes} bytes`, key);
}

/** What a removal that was killed has left. */
export function emptyTrash(): void {
  removeOlderThan(homePath('trash'), TRASH_KEEP_MS);
}

/** Moves the folder aside first, so that `isStillDisposable` sees a state that no `resume` can change any more. */
export function removeTask(key: string, isStillDisposable: (folder: string) => boolean = () => true): boolean {
  const aside = join(homePath('trash'), key);
  makeFolder(homePath('trash'));
  const wasThere = unlessMissing(() => {
    rename(taskFolder(key), aside);
    return true;
  });
  if (!wasThere) return false;
  const isDisposable = isStillDisposable(aside);
  if (isDisposable) removeTree(aside);
  else rename(aside, taskFolder(key));
  return isDisposable;
}
