// A task that writes in place keeps a copy of each file as it wrote it, in case a neighbour writes there next.
import { copyFileSync, existsSync, lstatSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { AgentEvent, ToolEvent } from '../model/event.js';
import { isWithin } from '../model/path.js';
import { writingParts } from '../model/shell.js';
import { currentAttempt, type Task } from '../model/task.js';
import { fingerprint } from '../model/text.js';
import { bestEffort, makeFolder, removeFile, removeTree } from '../os/files.js';
import { attemptFile } from '../store/paths.js';
import { type Changes, placeOf } from './changes.js';

const MAX_KEPT_BYTES = 10_000_000;
const MAX_WORDS = 200;

export function versionFile(key: string, attempt: number, path: string): string {
  return join(attemptFile(key, attempt, 'versions'), fingerprint(path));
}

/** Takes the events of a live attempt. */
export function versionKeeper(task: Task): ((event: AgentEvent) => void) | undefined {
  const root = placeOf(task)?.root;
  if (!root) return undefined;
  const calls = new Map<string, ToolEvent>();
  return (event) => {
    if (event.type === 'tool' && (event.writes || event.shell)) calls.set(event.id, event);
    const call = event.type === 'tool_result' && calls.get(event.id);
    if (!call || !calls.delete(call.id) || !event.ok) return;
    const words = call.shell ? writingParts(call.input).flatMap((part) => part.match(/[^\s'"<>=]+/g) ?? []) : [];
    const paths = [...(call.writes ?? []), ...words.slice(0, MAX_WORDS)].map((path) => resolve(task.request.cwd, path));
    for (const path of paths) if (isWithin(root, path)) keep(task, path);
  };
}

/** Without a neighbour the copies are not needed. */
export function settleVersions(task: Task, { neighbours, paths = [] }: Changes): void {
  const folder = attemptFile(task.key, currentAttempt(task), 'versions');
  if (!neighbours && existsSync(folder)) bestEffort(() => removeTree(folder));
  for (const path of neighbours ? paths : [])
    if (!existsSync(versionFile(task.key, currentAttempt(task), path))) keep(task, path);
}

function keep(task: Task, path: string): void {
  const copy = versionFile(task.key, currentAttempt(task), path);
  bestEffort(() => {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile() || stats.size > MAX_KEPT_BYTES) return;
    makeFolder(attemptFile(task.key, currentAttempt(task), 'versions'));
    removeFile(copy);
    copyFileSync(path, copy);
  });
}
