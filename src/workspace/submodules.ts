import { join } from 'node:path';
import { listFolder } from '../os/files.js';
import type { Workspace } from '../store/workspaces.js';
import { decode, inertGit } from './git.js';
import { listSubmodules } from './listing.js';
import { Objects } from './objects.js';
import { repositoryAt } from './repository.js';
import { checkoutOf, isThere, seenIndex } from './worktree.js';

/** A submodule that was not checked out stays a bare link in our commits, so what is done in it is in the folder alone. */
export async function editedSubmodules(workspace: Workspace): Promise<string[]> {
  if (!isThere(workspace)) return [];
  const [objects, checkout, edited] = [await Objects.of(workspace.common_dir), checkoutOf(workspace), [] as string[]];
  for (const path of (await listSubmodules(checkout.root, objects.at(checkout, seenIndex(workspace.key)))).map(
    decode,
  )) {
    const folder = join(checkout.root, path);
    if (listFolder(folder).length === 0) continue;
    const pinned = await objects.resolve(`${workspace.start}:${path}`);
    const git = repositoryAt(folder) && (await inertGit(folder))(folder);
    const changes = await git?.([
      'diff',
      '--name-only',
      '--no-ext-diff',
      '--ignore-submodules=dirty',
      pinned ?? 'HEAD',
      '--',
    ]).catch(() => 'unknown');
    if (changes !== '' || (await git?.(['ls-files', '--others', '--exclude-standard'])) !== '') edited.push(path);
  }
  return edited;
}

/** The checked-out ones of a checkout, at any depth, as folders. */
export async function submoduleFolders(root: string): Promise<string[]> {
  if (!listFolder(root).includes('.gitmodules')) return [];
  const own = (await listSubmodules(root, (await inertGit(root))(root)))
    .map((path) => join(root, decode(path)))
    .filter(repositoryAt);
  return [...own, ...(await Promise.all(own.map(submoduleFolders))).flat()];
}
