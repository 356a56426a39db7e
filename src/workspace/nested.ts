import { join } from 'node:path';
import { bestEffort } from '../os/files.js';
import { decode, entriesIn } from './git.js';
import { statOf } from './listing.js';
import type { Objects } from './objects.js';
import { repositoryAt } from './repository.js';

/**
 * Adds the files of each submodule or other repository among the paths. In our commits those are plain folders, so
 * that a worktree has their content with no fetch, and an edit in them lands like any other.
 */
export async function withNestedFiles(objects: Objects, root: string, paths: string[]): Promise<string[]> {
  const all = paths.map((path) => path.replace(/\/$/, ''));
  // The iterator also visits what is added on the way.
  for (const path of all) {
    const nested = statOf(root, path)?.isDirectory() && bestEffort(() => repositoryAt(join(root, decode(path))));
    if (!nested || nested.commonDir === objects.commonDir) continue;
    const listed = await objects.at(nested)(['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
    for (const inner of entriesIn(listed)) all.push(`${path}/${inner.replace(/\/$/, '')}`);
  }
  return [...new Set(all)];
}
