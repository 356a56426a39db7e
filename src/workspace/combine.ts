import type { Conflict } from '../model/landing.js';
import { withClaim } from '../store/locks.js';
import { readWorkspace, saveWorkspace, type Workspace } from '../store/workspaces.js';
import { decode } from './git.js';
import type { Objects } from './objects.js';
import { setRefs } from './worktree.js';

/** The part of a workspace's change that is to be merged: from `from` to its `work`. */
export interface Part {
  workspace: Workspace;
  from: string;
}

export interface Combined {
  /** With all the parts that merged. */
  tree: string;
  /** Each part that merged, and the tree after it. */
  merged: (Part & { tree: string })[];
  conflicts: Conflict[];
}

/** Merges the parts one after another, away from any checkout. One that builds on a conflicting part is left out. */
export async function combine(objects: Objects, onto: string, parts: Part[]): Promise<Combined> {
  const combined: Combined = { tree: onto, merged: [], conflicts: [] };
  const leftOut = new Set<string>();
  const changed = new Map<string, Set<string>>();
  for (const part of parts) {
    const { key, work, inputs } = part.workspace;
    if (inputs.some((input) => leftOut.has(input))) leftOut.add(key);
    if (leftOut.has(key) || part.from === work) continue;
    const { tree, conflicts } = await objects.pick(combined.tree, part.from, work);
    if (!conflicts) {
      combined.tree = tree;
      combined.merged.push({ ...part, tree });
      continue;
    }
    leftOut.add(key);
    const against: string[] = [];
    for (const { workspace: other, from } of combined.merged) {
      const paths = changed.get(other.key) ?? new Set(await objects.changedPaths(from, other.work));
      changed.set(other.key, paths);
      if (conflicts.some((path) => paths.has(path))) against.push(other.key);
    }
    combined.conflicts.push({ key, from: part.from, files: conflicts.map(decode), against });
  }
  return combined;
}

/**
 * Has the authors' next turns start on what did merge, and returns their workspaces. Of those that conflict in one
 * file only the first is chosen, since the others must see its resolution.
 */
export async function offerNewBases(objects: Objects, commit: string, conflicts: Conflict[]): Promise<string[]> {
  const taken = new Set<string>();
  const menders: string[] = [];
  for (const { key, from, files, against } of conflicts) {
    if (files.some((file) => taken.has(file))) continue;
    for (const file of files) taken.add(file);
    await offerNewBase(objects, key, { commit, from, inputs: against });
    menders.push(key);
  }
  return menders;
}

export async function offerNewBase(
  objects: Objects,
  key: string,
  new_base: Required<Workspace>['new_base'],
): Promise<void> {
  await setRefs(objects.commonDir, [[`${key}-next`, new_base.commit]]);
  await withClaim('workspace', key, async () => {
    const workspace = readWorkspace(key);
    if (workspace) saveWorkspace({ ...workspace, new_base });
  });
}
