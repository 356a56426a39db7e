// Files whose content on disk git's index does not vouch for.
import { entriesIn, type Git, GitError, listOf } from './git.js';
import { statOf } from './listing.js';

/** Those of the paths that go through a filter which we do not run. */
export async function filteredAmong(git: Git, filters: string[], paths: string[]): Promise<string[]> {
  if (filters.length === 0 || paths.length === 0) return [];
  const fields = (await git(['check-attr', '-z', '--stdin', 'filter'], listOf(paths))).split('\0');
  return fields.filter((_, index) => index % 3 === 0 && filters.includes(`filter.${fields[index + 2]}`));
}

/**
 * Has the index forget what it knows of the files that are filtered, or marked as unchanged or skipped, and returns
 * them, so that they are read as the user sees them.
 */
export async function distrustIndex(git: Git, root: string, filters: string[]): Promise<string[]> {
  if (filters.length === 0 && !(await overlooksAny(git))) return [];
  const entries = entriesIn(await git(['ls-files', '-z', '-v', '--stage']));
  const pathOf = (entry: string): string => entry.slice(entry.indexOf('\t') + 1);
  const filtered = new Set(await filteredAmong(git, filters, entries.map(pathOf)));
  // A file outside a sparse checkout is skipped too, but is not on disk.
  const doubted = entries.filter(
    (entry) => (/^[hsS]/.test(entry) || filtered.has(pathOf(entry))) && statOf(root, pathOf(entry))?.isFile(),
  );
  if (doubted.length > 0)
    await git(['update-index', '-z', '--index-info'], listOf(doubted.map((entry) => entry.slice(2))));
  return doubted.map(pathOf);
}

/** In git's own shell, as the list of a large repository would stay in a supervisor's memory. */
export function overlooksAny(git: Git): Promise<boolean> {
  return git(['-c', "alias.overlooked=!git ls-files -v | grep -q '^[hsS]'", 'overlooked']).then(
    () => true,
    (error) => !(error instanceof GitError && error.status === 1),
  );
}
