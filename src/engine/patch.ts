import { join } from 'node:path';
import { changedFilesOf, type Task } from '../model/task.js';
import { mayWrite, threadOf, treeOf } from '../model/team.js';
import { attemptFile } from '../store/paths.js';
import { readThread } from '../store/threads.js';
import { readWorkspace } from '../store/workspaces.js';
import { type Patch, type PatchStyle, patchAcross, patchBetween } from '../workspace/patch.js';
import { readSnapshot } from '../workspace/snapshot.js';
import { findTask, turnsIn } from './team/conversation.js';

/** What the task has changed in the attempts that have ended; `undefined` where that is unknown, as outside git. */
export async function patchOf(task: Task, style: PatchStyle): Promise<Patch | undefined> {
  const { attempts, worktree } = task;
  const commits = attempts.findLast((attempt) => attempt.commits)?.commits;
  if (worktree) return commits && patchBetween(worktree.common_dir, commits.from, commits.to, style);
  return patchInPlace(withTeam(task), [], style);
}

/** For a reviewer: also what the earlier tasks of its session did, and in place what may be its own or a neighbour's. */
export async function wholePatchOf(task: Task): Promise<Patch | undefined> {
  const workspace = task.worktree && readWorkspace(task.worktree.key);
  if (workspace) return patchBetween(workspace.common_dir, workspace.start, workspace.work, { binary: false });
  if (!mayWrite(task)) return { text: '', missing: [] };
  return patchInPlace(unreviewed(task), unclaimedBy(task), { binary: false });
}

export function unclaimedBy(task: Task): string[] {
  const attempts = task.worktree ? [] : unreviewed(task).flatMap((one) => one.attempts);
  return [...new Set(attempts.flatMap(({ unclaimed = [] }) => unclaimed))];
}

/** The task, and those before it in its session and folder, back to the last that completed. */
function unreviewed(task: Task): Task[] {
  const keys = readThread(threadOf(task));
  const tasks = [task];
  for (const key of new Set(keys.slice(0, Math.max(0, keys.lastIndexOf(task.key))).reverse())) {
    const earlier = key === task.key ? undefined : findTask(key);
    if (earlier?.state.phase === 'completed') break;
    if (earlier?.request.cwd === task.request.cwd) tasks.push(earlier);
  }
  return tasks.flatMap(withTeam);
}

/** A goal's change is that of its whole team. */
function withTeam(task: Task): Task[] {
  return task.team?.roster ? treeOf(task, findTask) : [task];
}

async function patchInPlace(tasks: Task[], moreFiles: string[], style: PatchStyle): Promise<Patch | undefined> {
  const folders = turnsIn(tasks).flatMap(({ task: { key }, attempt, index }) =>
    attempt.changed_files ? [attemptFile(key, index + 1, 'snapshot')] : [],
  );
  const root = folders[0] && readSnapshot(folders[0])?.checkouts[0]?.root;
  if (!root) return undefined;
  const files = new Set([...tasks.flatMap((one) => changedFilesOf(one) ?? []), ...moreFiles]);
  return patchAcross(
    folders,
    [...files].sort().map((file) => join(root, file)),
    style,
  );
}
