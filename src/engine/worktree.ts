import { mkdirSync } from 'node:fs';
import { adapterOf } from '../adapters/registry.js';
import { messageOf, SubagentError } from '../model/error.js';
import { StepFailure } from '../model/failure.js';
import { commandOf } from '../model/step.js';
import type { Task } from '../model/task.js';
import { oneLine } from '../model/text.js';
import { inWorktree, type Worktree } from '../model/worktree.js';
import { withClaim } from '../store/locks.js';
import { readWorkspace, saveWorkspace, type Workspace } from '../store/workspaces.js';
import { capture } from '../workspace/capture.js';
import { provide } from '../workspace/provide.js';
import { checkOut, isThere, removeWorktree } from '../workspace/worktree.js';
import { newWorkspace } from './inputs.js';
import { rebase } from './rebase.js';
import { checkNotStranded } from './stranded.js';

/** Makes the folder hold the task's work, whatever became of it meanwhile. Returns whether its setup is due. */
export async function prepareWorktree(task: Task, worktree: Worktree): Promise<boolean> {
  const workspace = await prepareWorkspace(task, worktree, (found) => furnish(found, task, worktree));
  return commandOf(task, 'setup') !== undefined && !workspace.is_set_up;
}

/** The commits that the task's next attempt starts from. */
export async function prepareWorkspace(
  task: Task,
  worktree: Worktree,
  withFolder?: (workspace: Workspace) => Promise<Workspace>,
): Promise<Workspace> {
  try {
    return await withClaim('workspace', worktree.key, async () => {
      await checkNotStranded(worktree);
      let workspace = readWorkspace(worktree.key) ?? (await newWorkspace(task, worktree));
      // Somebody may have edited there while no task was running.
      if (task.attempts.length === task.resumed_after) workspace = await capture(workspace, 'author');
      if (workspace.new_base && task.rebases && task.attempts.length === 0)
        workspace = await rebase(workspace, workspace.new_base);
      workspace = (await withFolder?.(workspace)) ?? workspace;
      if (workspace.began?.[task.key]) return workspace;
      const began = { ...workspace.began, [task.key]: task.key === worktree.key ? workspace.start : workspace.work };
      return saveWorkspace({ ...workspace, began });
    });
  } catch (error) {
    if (error instanceof StepFailure) throw error;
    if (error instanceof SubagentError)
      throw new StepFailure({ cause: 'setup', detail: error.detail, action: error.action });
    throw new StepFailure({
      cause: 'setup',
      detail: `Its worktree could not be made: ${oneLine(messageOf(error), 600)}`,
    });
  }
}

/** Whether it has gates, and somebody has edited the work between them and a `resume`. */
export function isUnchecked({ attempts, resumed_after, request, reviewer, worktree }: Task): boolean {
  if (attempts.length > resumed_after || !(request.options.verify || reviewer)) return false;
  const checked = attempts.findLast(({ commits }) => commits)?.commits?.to;
  return checked !== undefined && checked !== readWorkspace(worktree?.key ?? '')?.work;
}

async function furnish(found: Workspace, task: Task, worktree: Worktree): Promise<Workspace> {
  // Until something has been provided, the folder may be what a killed supervisor left half made.
  const isNew = !found.provided || !isThere(found);
  const needsModules = (isNew || !found.has_modules) && !commandOf(task, 'setup') && (await runsCommands(task));
  if (!isNew && found.is_checked_out && !needsModules) return found;
  let workspace = found;
  if (isNew && found.provided)
    workspace = saveWorkspace({
      ...found,
      is_checked_out: false,
      provided: undefined,
      has_modules: false,
      is_set_up: false,
      left_behind: undefined,
      ignored_after_setup: undefined,
    });
  if (isNew) await removeWorktree(workspace);
  if (isNew || !workspace.is_checked_out) await checkOut(workspace);
  const provided = [...(workspace.provided ?? []), ...(await provide(worktree, needsModules))];
  // Git keeps no empty folder.
  for (const folder of [task.request.cwd, ...(task.request.options.add_dir ?? [])])
    mkdirSync(inWorktree(worktree, folder), { recursive: true });
  return saveWorkspace({
    ...workspace,
    is_checked_out: true,
    provided,
    has_modules: workspace.has_modules || needsModules,
  });
}

async function runsCommands({ request }: Task): Promise<boolean> {
  const { verify, allow_command, allowed_tools, permission_mode, queue } = request.options;
  if (queue) return false;
  const mayRun =
    request.custom || request.access === 'full' || verify || allow_command || allowed_tools || permission_mode;
  return Boolean(mayRun || (await adapterOf(request)).runsCommands);
}
