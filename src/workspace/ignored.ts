import { readdirSync } from 'node:fs';
import { bestEffort } from '../os/files.js';
import { decode, entriesIn, type Git } from './git.js';
import { diskPath, foldersAbove, statOf } from './listing.js';
import { Objects } from './objects.js';
import { findRepository, type Repository } from './repository.js';

const CACHE = /(^|\/)(node_modules|__pycache__|\.(\w*cache|venv|tox|gradle|turbo|DS_Store))\/?$/;
const BUILT_FOLDER =
  /(^|\/)(dist|build|target|obj|coverage|htmlcov|test-results|playwright-report|\.(next|nuxt|svelte-kit|nyc_output)|.*\.egg-info)\/$/;
const BUILT_FILE = /\.(o|pyc|class|tsbuildinfo|log|coverage)$/;

/** A folder that is ignored as a whole stands for its files, and ends in a slash. */
export async function listIgnored(git: Git): Promise<string[]> {
  return entriesIn(await git(['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']));
}

/** Whether an entry of `listIgnored` has a newer file, apart from the caches of tools and the paths that are `known`. */
export function writtenSince(root: string, entry: string, since: number, known: Set<string>): boolean {
  const path = entry.replace(/\/$/, '');
  const stats = CACHE.test(path) || known.has(path) ? undefined : statOf(root, path);
  if (!stats?.isDirectory()) return Number(stats?.mtimeMs) > since;
  const names = bestEffort(() => readdirSync(diskPath(root, path), 'latin1')) ?? [];
  return names.some((name) => writtenSince(root, `${path}/${name}`, since, known));
}

/** Whether an entry of `listIgnored` has a name that builds and tests use. */
export function looksBuilt(path: string): boolean {
  return BUILT_FOLDER.test(path) || BUILT_FILE.test(path);
}

/** Those of the paths, given from `folder`, that git ignores. */
export async function ignoredAmong(folder: string, paths: string[]): Promise<Set<string>> {
  const repository = findRepository(folder);
  if (!repository || paths.length === 0) return new Set();
  // Unlike `check-ignore`, this takes paths that lie in a submodule or outside the repository.
  const listed = await Objects.of(repository.commonDir)
    .then(({ make }) => listIgnored(make(folder)))
    .catch(() => []);
  const ignored = new Set(listed.map((path) => decode(path).replace(/\/$/, '')));
  return new Set(paths.filter((path) => ['.', ...foldersAbove(path), path].some((part) => ignored.has(part))));
}

/** A worktree would have nothing of such a folder, as where a home folder is a repository that ignores all. */
export async function isIgnoredFolder({ root, commonDir }: Repository, folder: string): Promise<boolean> {
  const check = async (): Promise<string> =>
    (await Objects.of(commonDir)).make(root)(['check-ignore', '-q', '--', folder]);
  return (
    folder !== root &&
    check().then(
      () => true,
      () => false,
    )
  );
}
