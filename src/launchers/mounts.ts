// What a container sees of the machine. Each folder keeps its path, so that paths in a prompt or a reply stay true.
import { copyFileSync, existsSync, realpathSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { isWithin } from '../model/path.js';
import type { Request } from '../model/request.js';
import { bestEffort, makeFolder, readText, removeTree } from '../os/files.js';
import { isIgnoredFolder } from '../workspace/ignored.js';
import { findRepository, type Repository } from '../workspace/repository.js';
import { submoduleFolders } from '../workspace/submodules.js';

export interface Mount {
  source: string;
  target?: string;
  isWritable?: boolean;
}

const SHARED_OBJECTS = '/subagent-objects';

/** `own` is the worktree that was made for the task. */
export async function workspaceMounts(
  { cwd, access, options }: Request,
  own: OwnWorktree | undefined,
): Promise<Mount[]> {
  const isWritable = access !== 'read';
  // An engine follows links, and within its own worktree a worker may have made one of any folder.
  const folders = [own?.root ?? cwd, ...(options.add_dir ?? []).filter((path) => !own || !isWithin(own.root, path))];
  const around = own ? [] : await projectAround(cwd);
  const submodules = (await Promise.all(around.map(({ root }) => submoduleFolders(root).catch(() => [])))).flat();
  const isPlain = (path: string): boolean => bestEffort(() => realpathSync.native(path)) === path;
  const guarded =
    access === 'full' ? [] : [...folders, ...submodules].map((path) => join(path, '.git')).filter(isPlain);
  return [
    ...around.map(({ root }) => ({ source: root })),
    ...folders.map((source) => ({ source, isWritable })),
    // A hook or a setting there would run outside the container, the next time that the user runs git.
    ...guarded.map((source) => ({ source })),
    ...around.map(({ commonDir }) => ({ source: commonDir, isWritable: access === 'full' })),
    ...(own ? [own] : around).flatMap(({ commonDir }) => borrowedObjects(commonDir)),
    ...(own ? privateGit(own) : []),
  ];
}

/** A repository of dot files, or one that ignores the folder, is not its project. */
async function projectAround(cwd: string): Promise<Repository[]> {
  const repository = findRepository(cwd);
  if (!repository || !isGenuine(repository)) return [];
  const isForeign =
    repository.root !== cwd &&
    (isWithin(repository.root, bestEffort(() => realpathSync.native(homedir())) ?? '/') ||
      (await isIgnoredFolder(repository, cwd)));
  return isForeign ? [] : [repository];
}

/** As after `git clone --shared`. */
function borrowedObjects(commonDir: string): Mount[] {
  const listed = readText(join(commonDir, 'objects/info/alternates'))?.match(/^\/.*\/objects$/gm) ?? [];
  return listed.filter(existsSync).map((source) => ({ source }));
}

/** A worker could write a `.git` that names another repository. A real worktree is named back, and a submodule is within. */
function isGenuine({ root, gitDir, commonDir }: Repository): boolean {
  const holder = findRepository(dirname(root))?.commonDir;
  if (isWithin(root, commonDir) || (holder && isWithin(holder, commonDir))) return true;
  const named = isWithin(commonDir, gitDir) ? readText(join(gitDir, 'gitdir'))?.trim() : undefined;
  return named !== undefined && resolve(gitDir, named) === join(root, '.git');
}

export interface OwnWorktree extends Repository {
  head: string;
  /** Where its private git is. */
  folder: string;
}

/** Git works, commits included, on a copy of HEAD and the index. The work itself is taken from the files. */
function privateGit({ root, gitDir, commonDir, folder }: OwnWorktree): Mount[] {
  return [
    { source: join(root, '.git') },
    { source: commonDir },
    { source: join(commonDir, 'objects'), target: SHARED_OBJECTS },
    { source: join(folder, 'objects'), target: join(commonDir, 'objects'), isWritable: true },
    { source: join(folder, 'worktree'), target: gitDir, isWritable: true },
  ];
}

export function furnishGit({ gitDir, head, folder }: OwnWorktree): void {
  removeTree(folder);
  for (const name of ['objects/info', 'worktree']) makeFolder(join(folder, name));
  writeFileSync(join(folder, 'objects/info/alternates'), `${SHARED_OBJECTS}\n`);
  writeFileSync(join(folder, 'worktree/HEAD'), `${head}\n`);
  for (const name of ['commondir', 'gitdir', 'index'].filter((file) => existsSync(join(gitDir, file))))
    copyFileSync(join(gitDir, name), join(folder, 'worktree', name));
}

/** A later mount of the same place wins. The engines read the value as CSV. */
export function mountArgs(mounts: Mount[]): string[] {
  const quoted = (field: string): string => (/[",\n]/.test(field) ? `"${field.replaceAll('"', '""')}"` : field);
  const byTarget = new Map(mounts.map((mount) => [mount.target ?? mount.source, mount]));
  return [...byTarget].flatMap(([target, { source, isWritable }]) => [
    '--mount',
    ['type=bind', `source=${source}`, `target=${target}`, ...(isWritable ? [] : ['readonly'])].map(quoted).join(),
  ]);
}
