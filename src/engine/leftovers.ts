// What becomes of a worktree when its tasks are removed.

import { existsSync } from 'node:fs';
import type { Task } from '../model/task.js';
import type { Worktree } from '../model/worktree.js';
import { withClaim } from '../store/locks.js';
import { taskExists } from '../store/tasks.js';
import { readThread } from '../store/threads.js';
import { readWorkspace, removeWorkspace, type Workspace } from '../store/workspaces.js';
import { capture } from '../workspace/capture.js';
import { Objects } from '../workspace/objects.js';
import { removeWorktree } from '../workspace/worktree.js';
import { dropRefs } from './bases.js';

/** The workspace, with any edits that were made in its folder since its last task ended. */
export function refreshed(key: string): Promise<Workspace | undefined> {
  return withClaim('workspace', key, async () => {
    const workspace = readWorkspace(key);
    return workspace && capture(workspace, 'author');
  });
}

/** Where git cannot tell, the answer is yes, unless the repository is gone and the work with it. */
export async function hasUnappliedWork({ key, common_dir, path }: Worktree): Promise<boolean> {
  if (!existsSync(common_dir)) return existsSync(path);
  try {
    const workspace = await refreshed(key);
    if (!workspace || Object.values(workspace.landed ?? {}).some(({ work }) => work === workspace.work)) return false;
    const isUnchanged =
      (await (await Objects.of(common_dir)).changedPaths(workspace.start, workspace.work)).length === 0;
    return !isUnchanged || workspace.landed !== undefined;
  } catch {
    return true;
  }
}

/** Call once the tasks are gone. A worktree stays while a follow-up has it. */
export async function removeWorkspaces(tasks: Task[]): Promise<void> {
  const worktrees = new Map(tasks.flatMap(({ worktree }) => (worktree ? [[worktree.key, worktree] as const] : [])));
  const unused = [...worktrees.values()].filter(({ key }) => !readThread(key).some(taskExists));
  for (const worktree of unused) {
    await removeWorktree(worktree).catch(() => {});
    removeWorkspace(worktree.key);
  }
  await dropRefs(unused.filter(({ common_dir }) => existsSync(common_dir))).catch(() => {});
}
