import { decode, entriesIn } from './git.js';
import { foldersAbove } from './listing.js';
import { Objects } from './objects.js';
import { findRepository, type Repository } from './repository.js';

/** Those of the paths, given from `folder`, that git ignores. */
export async function ignoredAmong(folder: string, paths: string[]): Promise<Set<string>> {
  const repository = findRepository(folder);
  if (!repository || paths.length === 0) return new Set();
  const args = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  // Unlike `check-ignore`, this takes paths that lie in a submodule or outside the repository.
  const listed = await Objects.of(repository.commonDir)
    .then(({ make }) => make(folder)(args))
    .catch(() => '');
  const ignored = new Set(entriesIn(listed).map((path) => decode(path).replace(/\/$/, '')));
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
