import { existsSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isWithin } from '../model/path.js';
import type { Worktree } from '../model/worktree.js';
import { copyTree } from '../os/copy.js';
import { stateHome } from '../store/paths.js';
import { decode, entriesIn } from './git.js';
import { gitPath } from './listing.js';
import { Objects } from './objects.js';

/**
 * Copies ignored files from the caller's checkout to a worktree, and returns their paths as git has them. They are
 * real copies, since a worker that wrote through a link would change the user's.
 */
export async function provide(worktree: Worktree, withModules: boolean): Promise<string[]> {
  const { root, path: folder } = worktree;
  if (!existsSync(root)) return [];
  const sources = [...(await matchesOf(worktree)), ...(withModules ? await moduleFolders(worktree) : [])];
  const provided: string[] = [];
  for (const source of sources.filter(
    (path) => isWithin(root, path) && !isWithin(stateHome(), path) && existsSync(path),
  )) {
    const target = join(folder, source.slice(root.length));
    // A file that git knows is there already, and an edit to it is part of the work.
    if (!existsSync(target)) provided.push(gitPath(root, source));
    await copyTree(realpathSync.native(source), target);
  }
  return provided;
}

async function matchesOf({ root, copy }: Worktree): Promise<string[]> {
  if (!copy) return [];
  const { glob } = await import('tinyglobby');
  const ignore = ['**/.git/**', '**/node_modules/*/**'];
  const options = { cwd: root, dot: true, onlyFiles: false, expandDirectories: false, ignore };
  return [...new Set([...copy, ...(await glob(copy, options))].map((path) => resolve(root, path)))];
}

async function moduleFolders({ root, common_dir }: Worktree): Promise<string[]> {
  const git = (await Objects.of(common_dir)).make(root);
  const ignored = await git(['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']);
  return entriesIn(ignored)
    .filter((path) => /(^|\/)node_modules\/?$/.test(path))
    .map((path) => resolve(root, decode(path)));
}
