// What becomes of a worktree when its tasks are removed.

import { existsSync } from 'node:fs';
import { isFinished, type Task } from '../model/task.js';
import { threadOf } from '../model/team.js';
import type { Worktree } from '../model/worktree.js';
import { branchOf } from '../model/worktree.js';
import { bestEffort } from '../os/files.js';
import { readGroup } from '../store/groups.js';
import { withClaim } from '../store/locks.js';
import { readTask, taskExists } from '../store/tasks.js';
import { readThread } from '../store/threads.js';
import {
  hasLanded,
  listWorkspaces,
  readWorkspace,
  removeWorkspace,
  type Workspace,
  withInputs,
} from '../store/workspaces.js';
import { capture } from '../workspace/capture.js';
import { Objects } from '../workspace/objects.js';
import { editedSubmodules } from '../workspace/submodules.js';
import { removeWorktree } from '../workspace/worktree.js';
import { dropRefs } from './bases.js';
import { goalsOf } from './team/conversation.js';

/** The workspace, with any edits that were made in its folder since its last task ended. */
export function refreshed(key: string): Promise<Workspace | undefined> {
  return withClaim('workspace', key, async () => {
    const workspace = readWorkspace(key);
    return workspace && capture(workspace, 'author');
  });
}

/** Where git cannot tell, the answer is yes. */
export async function hasUnappliedWork({ key, common_dir, path }: Worktree): Promise<boolean> {
  try {
    // It may only have been moved.
    if (!existsSync(common_dir)) return existsSync(path) || isUnlanded(readWorkspace(key));
    const workspace = await refreshed(key);
    if (workspace && (await editedSubmodules(workspace)).length > 0) return true;
    if (!workspace || hasLanded(workspace)) return false;
    const isUnchanged =
      (await (await Objects.of(common_dir)).changedPaths(workspace.start, workspace.work)).length === 0;
    return !isUnchanged || workspace.landed !== undefined;
  } catch {
    return true;
  }
}

function isUnlanded(workspace: Workspace | undefined): boolean {
  return workspace !== undefined && workspace.work !== workspace.start && !hasLanded(workspace);
}

/** Call once the tasks are gone. A worktree stays while a follow-up has it. */
export async function removeWorkspaces(tasks: Task[]): Promise<void> {
  const worktrees = new Map(tasks.flatMap(({ worktree }) => (worktree ? [[worktree.key, worktree] as const] : [])));
  const unused = [...worktrees.values()].filter(({ key }) => !readThread(key).some(taskExists));
  for (const worktree of unused) {
    await removeWorktree(worktree).catch(() => {});
    removeWorkspace(worktree.key);
    if (worktree.is_remote) await dropBranch(worktree).catch(() => {});
  }
  await dropRefs(unused.filter(({ common_dir }) => existsSync(common_dir))).catch(() => {});
}

async function dropBranch({ key, common_dir }: Worktree): Promise<void> {
  await (await Objects.of(common_dir)).git(['update-ref', '-d', `refs/heads/${branchOf(key)}`]);
}

/** Those of the leaving tasks that one which stays has yet to start from, cannot be applied without, or shares a budget with. */
export function neededInputs(leaving: Task[], isForced: boolean): string[] {
  const keys = new Set(leaving.map(({ key }) => key));
  const members = [...new Set(leaving.map(({ group }) => group))].flatMap(
    (group) => bestEffort(() => readGroup(group))?.tasks ?? [],
  );
  const staying = members.flatMap((key) => (keys.has(key) ? [] : (bestEffort(() => readTask(key)) ?? [])));
  const mayRun = staying.filter(({ state }) => (isForced ? !isFinished(state) : state.phase !== 'completed'));
  const inputs = mayRun.flatMap(({ after = [] }) => after);
  const capped = [...new Set(mayRun.map(({ group }) => group))].flatMap((key) => {
    const group = bestEffort(() => readGroup(key));
    return group?.max_cost ? group.tasks : [];
  });
  const unlanded = (isForced ? [] : listWorkspaces()).filter((key) => {
    const workspace = keys.has(key) ? undefined : bestEffort(() => readWorkspace(key));
    return isUnlanded(workspace);
  });
  const built = withInputs([...inputs, ...unlanded]).map(({ key }) => key);
  return [...inputs, ...capped, ...built, ...ofStayingTeams(leaving, keys, isForced)].filter((key) => keys.has(key));
}

/** A team's tasks hold its messages and its sessions, so they stay while one of its goals does. */
function ofStayingTeams(leaving: Task[], keys: Set<string>, isForced: boolean): string[] {
  const inTeams = leaving.filter(({ team }) => team);
  const stays = ({ key, state }: Task): boolean => !keys.has(key) && !(isForced && isFinished(state));
  const samples = new Map(inTeams.map((task) => [threadOf(task), task]));
  const staying = new Set([...samples.values()].filter((task) => [...goalsOf(task)].some(stays)).map(threadOf));
  return inTeams.filter((task) => staying.has(threadOf(task))).map(({ key }) => key);
}
