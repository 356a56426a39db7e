import { withClaim } from '../../store/locks.js';
import { readWorkspace, saveWorkspace, type Workspace } from '../../store/workspaces.js';
import type { Part } from '../../workspace/combine.js';
import type { Objects } from '../../workspace/objects.js';
import type { Target, Works } from './target.js';

/**
 * What of a workspace has yet to land. What landed before is not merged again, since the user may have edited it
 * since, unless every file of it is back as it was.
 */
export async function partOf(objects: Objects, target: Target, tree: string, workspace: Workspace): Promise<Part> {
  const { start } = workspace;
  const landed = target.isNew ? undefined : workspace.landed?.[target.name];
  if (!landed) return { workspace, from: start };
  const own = await objects.changedPaths(start, landed.work);
  // Git may have pruned that old tree.
  const since = new Set(await objects.changedPaths(landed.before, tree).catch(() => own));
  return { workspace, from: own.some((path) => since.has(path)) ? landed.work : start };
}

export function worksOf(parts: Part[], target: Target, tree: string): Works {
  const beforeOf = ({ workspace, from }: Part): string =>
    (from !== workspace.start && workspace.landed?.[target.name]?.before) || tree;
  const due = parts.filter(({ workspace, from }) => from !== workspace.work);
  return Object.fromEntries(
    due.map((part) => [part.workspace.key, { work: part.workspace.work, before: beforeOf(part) }]),
  );
}

export async function markLanded(target: string, works: Works): Promise<void> {
  for (const [key, landed] of Object.entries(works)) {
    await withClaim('workspace', key, async () => {
      const workspace = readWorkspace(key);
      if (workspace)
        saveWorkspace({ ...workspace, landed: { ...workspace.landed, [target]: landed }, new_base: undefined });
    });
  }
}
