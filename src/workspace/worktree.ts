// A workspace's folder. Beside git's index there, which is the worker's, we keep one of what we last saw.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { removeStubbornTree } from '../os/file-tree.js';
import { makeFolder, removeFile, rename } from '../os/files.js';
import { withClaim } from '../store/locks.js';
import { worktreeFolder } from '../store/paths.js';
import { type Workspace, workspaceFolder } from '../store/workspaces.js';
import { copyIndex } from './listing.js';
import { type Checkout, Objects } from './objects.js';

const IN_PARALLEL = ['-c', 'checkout.workers=0', '-c', 'checkout.thresholdForParallelism=1000'];

type Named = Pick<Workspace, 'key' | 'common_dir'>;

export function checkoutOf({ key, common_dir }: Named): Checkout {
  return { root: worktreeFolder(key), gitDir: join(common_dir, 'worktrees', key) };
}

export function seenIndex(key: string): string {
  return join(workspaceFolder(key), 'index');
}

/** What git in a container has in the place of the worktree's own folder, and of the objects. */
export function containersGit(key: string): string {
  return join(workspaceFolder(key), 'git');
}

/** Somebody may have deleted the folder, or had git forget it. */
export function isThere(workspace: Named): boolean {
  const { root, gitDir } = checkoutOf(workspace);
  return [root, gitDir, seenIndex(workspace.key)].every(existsSync);
}

/** Gives the folder the files of `work`, with HEAD at `start`, so that `git diff` there shows the change. */
export async function checkOut(workspace: Named & Pick<Workspace, 'start' | 'work' | 'branch'>): Promise<void> {
  const { key, common_dir, start, work } = workspace;
  const [objects, checkout, isNew] = [await Objects.of(common_dir), checkoutOf(workspace), !isThere(workspace)];
  if (isNew) {
    await removeWorktree(workspace);
    makeFolder(checkout.root);
    // Two at once can each trip over the other's half-made entry. The slow part, writing the files, needs no turn.
    const head = workspace.branch ? ['-B', workspace.branch] : ['--detach'];
    const add = ['worktree', 'add', '--quiet', ...head, '--no-checkout', checkout.root, start];
    await withClaim('worktrees', common_dir, () => objects.git(add));
  }
  const draft = `${seenIndex(key)}.new`;
  makeFolder(workspaceFolder(key));
  for (const leftover of [draft, `${draft}.lock`]) removeFile(leftover);
  copyIndex(seenIndex(key), draft);
  await objects.at(checkout, draft)([...IN_PARALLEL, 'read-tree', '--reset', '-u', '--no-recurse-submodules', work]);
  copyIndex(draft, join(checkout.gitDir, 'index'));
  if (!isNew || work !== start) await objects.at(checkout)(['reset', '--quiet', '--no-recurse-submodules', start]);
  rename(draft, seenIndex(key));
}

/** `git worktree prune` would also drop the user's own worktrees on a disk that is not mounted. */
export async function removeWorktree(workspace: Named): Promise<void> {
  const { root, gitDir } = checkoutOf(workspace);
  removeFile(seenIndex(workspace.key));
  if (existsSync(gitDir)) await withClaim('worktrees', workspace.common_dir, () => removeStubbornTree(gitDir));
  await removeStubbornTree(root);
}

/**
 * Our refs keep git from pruning the commits. Those hold untracked files, so the refs lie right in `refs/`, like the
 * stash: git pushes none of these with `--mirror`. Without a commit, the ref is deleted.
 */
export async function setRefs(commonDir: string, commits: [name: string, commit: string | undefined][]): Promise<void> {
  const lines = commits.map(([name, commit]) =>
    commit ? `update refs/subagent-${name} ${commit}\n` : `delete refs/subagent-${name}\n`,
  );
  await (await Objects.of(commonDir)).git(['update-ref', '--stdin'], lines.join(''));
}
