import { existsSync } from 'node:fs';
import { isFinished, type Task } from '../model/task.js';
import { bestEffort } from '../os/files.js';
import { killTree } from '../os/kill.js';
import { listGroups, readGroup, removeGroup } from '../store/groups.js';
import { eraseFromHistory } from '../store/history.js';
import { clearMark } from '../store/marks.js';
import { moveName, nameOfKey } from '../store/names.js';
import { checkOwner, currentTenure } from '../store/owners.js';
import { privateHome } from '../store/paths.js';
import { readTask, removeTask, taskExists } from '../store/tasks.js';
import { readThread, removeThread } from '../store/threads.js';
import { wasNeverHandedOver } from './abandoned.js';
import type { Observation } from './observe.js';
import { releaseSlots } from './slots.js';

/** `seen` is left out for a task whose record is damaged. */
export interface Removable {
  key: string;
  seen?: Observation;
}

/** Removes tasks that were seen finished, unless they have moved on since. Returns the keys that are gone. */
export async function removeTasks(project: string, candidates: Removable[]): Promise<Set<string>> {
  const removed: Removable[] = [];
  for (const candidate of candidates) if (await remove(candidate)) removed.push(candidate);
  const tasks = removed.flatMap(({ seen }) => seen?.task ?? []);
  if (tasks.some(({ worktree }) => worktree)) await (await import('./leftovers.js')).removeWorkspaces(tasks);
  for (const { key, name, group, project: home } of tasks)
    if (name && key !== group) await moveName(home, name, key, undefined).catch(() => {});
  const keysByProject = new Map<string, Set<string>>();
  const groups = new Map<string, string>();
  for (const { key, seen } of removed) {
    const home = seen?.task.project ?? project;
    clearMark(home, 'unfinished', key);
    clearMark(home, 'unread', key);
    keysByProject.getOrInsert(home, new Set()).add(key);
    const thread = seen?.task.follows?.thread ?? key;
    if (!readThread(thread).some(taskExists)) await removeShared(thread);
    groups.set(seen?.task.group ?? key, home);
  }
  for (const [home, keys] of keysByProject) eraseFromHistory(home, keys);
  for (const [key, home] of groups) await removeGroupIfEmpty(key, home);
  return new Set(removed.map(({ key }) => key));
}

/** What killed callers had begun to store: no command shows a task that has no record. */
export function removeUnrecorded(project: string): void {
  for (const key of listGroups().filter(wasNeverHandedOver)) {
    const group = bestEffort(() => readGroup(key));
    if (group && group.project !== project) continue;
    const unrecorded = group?.tasks.filter((task) => bestEffort(() => !readTask(task))) ?? [];
    for (const task of unrecorded) {
      removeTask(task);
      releaseSlots(task);
      clearMark(project, 'unfinished', task);
      clearMark(project, 'unread', task);
    }
    eraseFromHistory(project, new Set(unrecorded));
    if (!group?.tasks.some(taskExists)) removeGroup(key);
  }
}

async function removeShared(thread: string): Promise<void> {
  removeThread(thread);
  if (existsSync(privateHome(thread)))
    await (await import('../os/file-tree.js')).removeStubbornTree(privateHome(thread));
}

async function remove({ key, seen }: Removable): Promise<boolean> {
  // A supervisor that still runs will write the record anew.
  if (!seen) return checkOwner(currentTenure(key)).liveness === 'dead' && removeTask(key);
  const stored = bestEffort(() => readTask(key));
  if (!stored || !isAsSeen(stored, seen.task)) return false;
  // Nobody recorded this end, so nobody has stopped what the agent left either.
  if (stored.state.phase === 'running' && seen.task.state.phase !== 'completed') await killTree(stored.state.tree);
  for (const { left_container, tree } of stored.attempts) if (left_container) await killTree(tree);
  return removeTask(key, (folder) => {
    const last = bestEffort(() => readTask(key, folder));
    return !last || isAsSeen(last, seen.task);
  });
}

/** An end that was worked out, not stored, is ahead of the stored revision. */
function isAsSeen(stored: Task, seen: Task): boolean {
  return stored.revision < seen.revision || (stored.revision === seen.revision && isFinished(stored.state));
}

async function removeGroupIfEmpty(key: string, project: string): Promise<void> {
  const group = bestEffort(() => readGroup(key));
  if (group?.tasks.some(taskExists)) return;
  const name = group ? group.name : nameOfKey(project, key);
  // A name that points to nothing counts as free, so it may stay where its lock cannot be made.
  if (name) await moveName(project, name, key, undefined).catch(() => {});
  removeGroup(key);
}
