import { join } from 'node:path';
import { temporaryFolder } from '../os/temporary.js';
import { encode, entriesIn, type Git, GitError, type GitMaker, inertGit, listOf } from './git.js';
import { foldersAbove, statOf } from './listing.js';
import { Recent } from './recent.js';
import type { Repository } from './repository.js';

/** Bookkeeping must not depend on the user having an identity. */
export const OWN_IDENTITY = ['-c', 'user.name=subagent-cli', '-c', 'user.email=subagent-cli@localhost'];
const USAGE_STATUS = 129;

export type Checkout = Pick<Repository, 'root' | 'gitDir'>;

export interface Difference {
  path: string;
  /** Left out on the side where there is no such file. */
  from?: string;
  to?: string;
}

/** A repository's trees and commits. Nothing here changes a checkout, its index or its HEAD. */
export class Objects {
  private static readonly opened = new Recent(
    async (commonDir) => new Objects(commonDir, await inertGit(commonDir, ['filter.lfs'])),
  );
  readonly git: Git;

  static of(commonDir: string): Promise<Objects> {
    return Objects.opened.get(commonDir);
  }

  private constructor(
    readonly commonDir: string,
    readonly make: GitMaker,
  ) {
    this.git = this.alone();
  }

  /** It sees no checkout, so no `.gitattributes` of a worker's can hide a diff or steer a merge. */
  alone(extraEnv: Record<string, string> = {}): Git {
    const { commonDir: folder } = this;
    return this.make(folder, {
      GIT_DIR: folder,
      GIT_WORK_TREE: folder,
      GIT_INDEX_FILE: join(folder, 'no-index'),
      ...extraEnv,
    });
  }

  /** Its git folder is named outright: a worker may have rewritten the `.git` file. */
  at({ root, gitDir }: Checkout, index: string = join(gitDir, 'index')): Git {
    return this.make(root, { GIT_DIR: gitDir, GIT_WORK_TREE: root, GIT_INDEX_FILE: index });
  }

  /** `undefined` for a name that is not there, such as HEAD before the first commit. */
  async resolve(name: string, git: Git = this.git): Promise<string | undefined> {
    return (await git(['rev-parse', '-q', '--verify', '--end-of-options', name]).catch(() => undefined))?.trim();
  }

  async emptyTree(): Promise<string> {
    return (await this.git(['mktree'])).trim();
  }

  async commit(tree: string, parents: string[], message: string, identity: string[] = OWN_IDENTITY): Promise<string> {
    const args = ['commit-tree', '--no-gpg-sign', ...parents.flatMap((parent) => ['-p', parent]), `${tree}^{tree}`];
    return (await this.git([...identity, ...args], encode(`${message}\n`))).trim();
  }

  /** Files only: a submodule that is not checked out has nothing to write. */
  async differences(from: string, to: string): Promise<Difference[]> {
    if (from === to) return [];
    const fields = (await this.git(['diff-tree', '-r', '-z', '--no-renames', '--raw', from, to])).split('\0');
    const file = (mode?: string): string | undefined => (mode === '000000' || mode === '160000' ? undefined : mode);
    return fields.flatMap((field, index) => {
      const [before, after] = field.slice(1).split(' ', 2).map(file);
      return index % 2 === 0 && (before || after)
        ? [{ path: fields[index + 1] as string, from: before, to: after }]
        : [];
    });
  }

  async changedPaths(from: string, to: string): Promise<string[]> {
    return (await this.differences(from, to)).map(({ path }) => path);
  }

  /** Puts the change from `from` to its descendant `to` on a tree. Files that conflict get markers. */
  async pick(onto: string, from: string, to: string): Promise<{ tree: string; conflicts?: string[] }> {
    const ours = await this.commit(onto, [from], 'The new base');
    const args = [
      '-c',
      'merge.directoryRenames=false',
      'merge-tree',
      '--write-tree',
      '-z',
      '--name-only',
      '--no-messages',
    ];
    try {
      return { tree: entriesIn(await this.git([...args, ours, to]))[0] as string };
    } catch (error) {
      if (error instanceof GitError && error.status === USAGE_STATUS)
        throw new Error('merging needs git 2.38 or later');
      if (!(error instanceof GitError) || error.status !== 1 || !error.stdout) throw error;
      const [tree = '', ...files] = entriesIn(error.stdout);
      // Git moves a file aside where the other side has a folder of that name.
      return { tree, conflicts: [...new Set(files.map((file) => file.replace(/~[\da-f]{40,}$/, '')))] };
    }
  }

  /** A tree with these paths as they are on disk. Each is read, whatever an index or an ignore rule says. */
  withFiles(tree: string, checkout: Checkout, paths: string[]): Promise<string> {
    return withIndex(async (index) => {
      const git = this.at(checkout, index);
      await git(['read-tree', tree]);
      await stage(git, checkout.root, paths);
      return (await git(['write-tree'])).trim();
    });
  }
}

export async function withIndex<Result>(use: (index: string) => Promise<Result>): Promise<Result> {
  using folder = temporaryFolder();
  return await use(join(folder.path, 'index'));
}

/** Makes the index agree with the disk at these paths. A folder, or a name behind a link, counts as no file. */
export async function stage(git: Git, root: string, paths: string[]): Promise<void> {
  const isFile = (path: string): boolean => {
    const stats = statOf(root, path);
    const isReachable = (): boolean => foldersAbove(path).every((folder) => statOf(root, folder)?.isDirectory());
    return stats !== undefined && (stats.isFile() || stats.isSymbolicLink()) && isReachable();
  };
  const files = new Set(paths.filter(isFile));
  const gone = paths.filter((path) => !files.has(path));
  if (gone.length > 0) await git(['update-index', '-z', '--force-remove', '--stdin'], listOf(gone));
  if (files.size > 0)
    await git(['update-index', '-z', '--add', '--remove', '--replace', '--stdin'], listOf([...files]));
}
