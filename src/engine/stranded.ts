import { existsSync } from 'node:fs';
import { SubagentError } from '../model/error.js';
import type { Worktree } from '../model/worktree.js';
import { readWorkspace } from '../store/workspaces.js';
import { Objects } from '../workspace/objects.js';
import { isThere } from '../workspace/worktree.js';

/** Where the repository has been moved, or cloned anew, the worktree's folder is all that is left of its work. */
export async function checkNotStranded({ key, common_dir, path }: Worktree): Promise<void> {
  const workspace = readWorkspace(key);
  const hasWork = async (): Promise<unknown> =>
    !workspace || isThere(workspace) || (await Objects.of(common_dir)).resolve(`${workspace.work}^{tree}`);
  if (existsSync(common_dir) && (await hasWork())) return;
  throw new SubagentError(
    'invalid_usage',
    `The repository that has this task's commits is no longer at ${common_dir}`,
    `Move it back${existsSync(path) ? `, or copy what you need from ${path}` : ''}`,
  );
}
