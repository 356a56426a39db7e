import { existsSync, realpathSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { isWithin } from '../model/path.js';
import { inWorktree, type Worktree } from '../model/worktree.js';
import { copyTree, relink } from '../os/file-tree.js';
import { stateHome } from '../store/paths.js';
import { decode, type Git } from './git.js';
import { listIgnored } from './ignored.js';
import { gitPath, listSubmodules } from './listing.js';
import { Objects } from './objects.js';
import { repositoryAt } from './repository.js';

/**
 * Copies ignored files from the caller's checkout to a worktree, and returns their paths as git has them. They are
 * real copies, since a worker that wrote through a link would change the user's.
 */
export async function provide(worktree: Worktree, withModules: boolean): Promise<string[]> {
  const { root } = worktree;
  if (!existsSync(root)) return [];
  const named = [...(await matchesOf(worktree)), ...(withModules ? await allModuleFolders(worktree) : [])];
  const sources = named.filter((path) => isWithin(root, path) && !isWithin(stateHome(), path) && existsSync(path));
  const provided: string[] = [];
  for (const source of sources) {
    const [real, target] = [realpathSync.native(source), inWorktree(worktree, source)];
    // A file that git knows is there already, and an edit to it is part of the work.
    const isNew = !existsSync(target);
    await copyTree(real, target);
    if (!isNew) continue;
    provided.push(gitPath(root, source));
    // A link into the checkout must lead into the worktree, and one out of it to the same place as before.
    await relink(target, (link, to) => {
      const meant = resolve(real, relative(target, dirname(link)), to);
      return !isAbsolute(to) && (isWithin(real, meant) || (real === source && isWithin(root, meant)))
        ? to
        : inWorktree(worktree, meant);
    });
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

async function allModuleFolders({ root, common_dir }: Worktree): Promise<string[]> {
  const { make } = await Objects.of(common_dir);
  const [checkouts, folders]: [string[], string[]] = [[root], []];
  for (const checkout of checkouts) {
    const absolute = (path: string): string => join(checkout, decode(path));
    folders.push(...(await moduleFolders(make(checkout))).map(absolute));
    checkouts.push(...(await listSubmodules(checkout, make(checkout))).map(absolute).filter(repositoryAt));
  }
  return folders;
}

/** Those that git ignores. */
export async function moduleFolders(git: Git): Promise<string[]> {
  return (await listIgnored(git)).flatMap((path) => /^(.*\/)?node_modules(?=\/?$)/s.exec(path)?.[0] ?? []);
}
