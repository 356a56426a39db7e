import { join } from 'node:path';
import { SubagentError } from '../model/error.js';
import { MAX_UNCOMMITTED_BYTES } from '../model/limits.js';
import { decode } from './git.js';
import { copyIndex, listSubmodules, listUnsaved, statOf } from './listing.js';
import { withNestedFiles } from './nested.js';
import { type Checkout, type Objects, stage, withIndex } from './objects.js';
import { repositoryAt } from './repository.js';
import { distrustIndex } from './unseen.js';

/** The tree of what a checkout holds now, uncommitted and untracked files included. */
export function currentTree(objects: Objects, { root, gitDir }: Checkout): Promise<string> {
  return withIndex(async (index) => {
    copyIndex(join(gitDir, 'index'), index);
    // Git finds this repository by itself, and so checks that it is the user's own.
    const git = objects.make(root, { GIT_INDEX_FILE: index });
    const submodules = (await listSubmodules(root, git)).filter((path) => repositoryAt(join(root, decode(path))));
    const [unsaved, doubted] = await Promise.all([
      listUnsaved(root, git),
      distrustIndex(git, root, objects.make.filters),
    ]);
    const paths = await withNestedFiles(objects, root, [...unsaved, ...doubted, ...submodules]);
    checkSize(root, paths);
    await stage(git, root, paths);
    return (await git(['write-tree'])).trim();
  });
}

/** A tree as a commit on top of the checkout's HEAD, or HEAD itself if that has the same. */
export async function commitOnHead(objects: Objects, checkout: Checkout, tree: string): Promise<string> {
  const shown = await objects
    .at(checkout)(['rev-parse', 'HEAD', 'HEAD^{tree}', '--'])
    .catch(() => '');
  const [head, headTree] = shown.split('\n');
  return head && headTree === tree ? head : objects.commit(tree, head ? [head] : [], 'Uncommitted work');
}

export async function takeBase(objects: Objects, checkout: Checkout): Promise<string> {
  return commitOnHead(objects, checkout, await currentTree(objects, checkout));
}

function checkSize(root: string, paths: string[]): void {
  const sizes = paths.map((path) => ({ path, size: Number(statOf(root, path)?.size ?? 0) }));
  if (sizes.reduce((sum, { size }) => sum + size, 0) <= MAX_UNCOMMITTED_BYTES) return;
  const largest = sizes.reduce((a, b) => (b.size > a.size ? b : a));
  const detail = `${root} has over 1 GB of uncommitted files and submodules; the largest is ${decode(largest.path)}`;
  throw new SubagentError('limit_exceeded', detail, 'Have git ignore what is not source, or work with --in-place');
}
