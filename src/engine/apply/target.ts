import type { Conflict, Landing } from '../../model/landing.js';
import type { Landed, Workspace } from '../../store/workspaces.js';
import type { Combined } from '../../workspace/combine.js';
import type { Objects } from '../../workspace/objects.js';

/** Where changes land: a checkout's files, or a branch. */
export interface Target {
  /** Its key in a workspace's `landed`. */
  name: string;
  /** Nothing can have landed on a branch that is not there. */
  isNew?: boolean;
  /** The tree that it holds now, as far as it matters for these workspaces. */
  read(workspaces: Workspace[]): Promise<string>;
  /** Why no author could mend these conflicts, if that is so. */
  obstacleIn?(conflicts: Conflict[]): Promise<string | undefined>;
  /** A commit of that tree, for a worktree to start from. */
  commitOf(tree: string): Promise<string>;
  /** `undefined` if somebody changed it meanwhile, and nothing was written. */
  write(before: string, combined: Combined, works: Works): Promise<Partial<Landing> | undefined>;
}

/** The files that these workspaces have changed. */
export async function pathsOf(objects: Objects, workspaces: Workspace[]): Promise<string[]> {
  const paths = new Set<string>();
  for (const { start, work, earlier = [] } of workspaces)
    for (const { from, to } of [...earlier, { from: start, to: work }])
      for (const path of await objects.changedPaths(from, to)) paths.add(path);
  return [...paths];
}

/** By workspace: what to record once it has landed. */
export type Works = Record<string, Landed>;
