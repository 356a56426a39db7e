import { join } from 'node:path';
import { changedFilesOf, type Task } from '../model/task.js';
import { mayWrite, treeOf } from '../model/team.js';
import { attemptFile } from '../store/paths.js';
import { readWorkspace } from '../store/workspaces.js';
import { type Patch, type PatchStyle, patchAcross, patchBetween } from '../workspace/patch.js';
import { readSnapshot } from '../workspace/snapshot.js';
import { findTask, turnsIn } from './team/conversation.js';

/** What the task has changed in the attempts that have ended; `undefined` where that is unknown, as outside git. */
export async function patchOf(task: Task, style: PatchStyle): Promise<Patch | undefined> {
  const { attempts, worktree } = task;
  const commits = attempts.findLast((attempt) => attempt.commits)?.commits;
  if (worktree) return commits && patchBetween(worktree.common_dir, commits.from, commits.to, style);
  // A goal's change is that of its whole team.
  const tasks = task.team?.roster ? treeOf(task, findTask) : [task];
  const folders = turnsIn(tasks).flatMap(({ task: { key }, attempt, index }) =>
    attempt.changed_files ? [attemptFile(key, index + 1, 'snapshot')] : [],
  );
  const root = folders[0] && readSnapshot(folders[0])?.checkouts[0]?.root;
  return root
    ? patchAcross(
        folders,
        [...new Set(tasks.flatMap((one) => changedFilesOf(one) ?? []))].sort().map((file) => join(root, file)),
        style,
      )
    : undefined;
}

/** For a reviewer: in a worktree, all that would land, be it from this task or from an earlier one in its session. */
export async function wholePatchOf(task: Task): Promise<Patch | undefined> {
  const workspace = task.worktree && readWorkspace(task.worktree.key);
  if (workspace) return patchBetween(workspace.common_dir, workspace.start, workspace.work, { binary: false });
  return mayWrite(task) ? patchOf(task, { binary: false }) : { text: '', missing: [] };
}
