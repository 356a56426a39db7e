import { type BigIntStats, copyFileSync, existsSync, lstatSync, statSync, utimesSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { bestEffort, makeFolder, removeFile, removeTree, unlessMissing, writeAtomic } from '../os/files.js';
import { readRecord, serialize } from '../store/format.js';
import { stateHome } from '../store/paths.js';
import { type Git, inertGit } from './git.js';
import { type Repository, repositoryAt } from './repository.js';

const MAX_FILE_BYTES = 10_000_000;
const MAX_COPIED_BYTES = 100_000_000;
const MAX_COPIED_FILES = 2000;

/** A checkout as it was. Paths are in latin1, as `git` gives them. */
interface Checkout extends Repository {
  /** The git tree of its files, uncommitted and untracked ones included. */
  tree: string;
  /** Files that were too large or too many to copy, by size and time. */
  stamps: [path: string, stamp: string][];
}

/** The repository first, then its submodules. */
export interface Snapshot {
  checkouts: Checkout[];
}

/** Records the checkout through an index and an object folder of our own, so the repository is not touched. */
export async function takeSnapshot(repository: Repository, folder: string): Promise<void> {
  removeTree(folder);
  makeFolder(join(folder, 'objects'));
  const checkouts: Checkout[] = [];
  const pending = [repository];
  for (const next of pending) {
    const run = await gitFor(next, folder, checkouts.length);
    copyIndex(next, indexFile(folder, checkouts.length));
    const { copied, stamps } = sortBySize(next.root, await listUnsaved(next, run));
    if (copied.length > 0) {
      await run(['update-index', '-z', '--add', '--remove', '--replace', '--stdin'], `${copied.join('\0')}\0`);
    }
    checkouts.push({ ...next, stamps, tree: (await run(['write-tree', '--missing-ok'])).trim() });
    pending.push(...(await submodulesOf(next, run)));
  }
  writeAtomic(join(folder, 'snapshot.json'), serialize({ checkouts }));
}

export function readSnapshot(folder: string): Snapshot | undefined {
  return readRecord<Snapshot>(join(folder, 'snapshot.json'), '', ({ checkouts }) => checkouts.length > 0);
}

/** The files that differ from the snapshot, as absolute paths. It writes nothing. */
export async function changedSince({ checkouts }: Snapshot, folder: string): Promise<string[]> {
  const lists = checkouts.map(async (checkout, number) => {
    // A worker could have pointed a submodule at a git config of its own making.
    if (bestEffort(() => repositoryAt(checkout.root))?.commonDir !== checkout.commonDir) return [];
    const stamps = new Map(checkout.stamps);
    const paths = new Set([...(await listUnsaved(checkout, await gitFor(checkout, folder, number))), ...stamps.keys()]);
    return [...paths]
      .filter((path) => !stamps.has(path) || stamps.get(path) !== stampOf(statOf(checkout.root, path)))
      .map((path) => join(checkout.root, decode(path)));
  });
  return (await Promise.all(lists)).flat();
}

/** The indexes are as large as the repository's. The objects stay, so that overwritten files can be had back. */
export function dropIndexes({ checkouts }: Snapshot, folder: string): void {
  for (const number of checkouts.keys()) removeFile(indexFile(folder, number));
}

function indexFile(folder: string, number: number): string {
  return join(folder, `index-${number}`);
}

function gitFor({ root, commonDir }: Repository, folder: string, number: number): Promise<Git> {
  const env = {
    GIT_INDEX_FILE: indexFile(folder, number),
    GIT_OBJECT_DIRECTORY: join(folder, 'objects'),
    // Quoted, as a colon would otherwise split the path.
    GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(commonDir, 'objects')),
  };
  return inertGit(root, env);
}

/** The copy keeps its time, by which git knows which entries may have changed in the second of its writing. */
function copyIndex({ gitDir }: Repository, copy: string): void {
  unlessMissing(() => {
    const { atime, mtime } = statSync(join(gitDir, 'index'));
    copyFileSync(join(gitDir, 'index'), copy);
    utimesSync(copy, atime, mtime);
  });
}

async function listUnsaved({ root }: Repository, run: Git): Promise<string[]> {
  const listed = await run(['ls-files', '-z', '--modified', '--deleted', '--others', '--exclude-standard']);
  const ownFiles = Buffer.from(`${relative(root, stateHome()).replaceAll(sep, '/')}/`).toString('latin1');
  return [...new Set(listed.split('\0'))].filter((path) => path !== '' && !path.startsWith(ownFiles));
}

function sortBySize(root: string, paths: string[]): { copied: string[]; stamps: Checkout['stamps'] } {
  const copied: string[] = [];
  const stamps: Checkout['stamps'] = [];
  let bytes = 0;
  for (const path of paths) {
    const stats = statOf(root, path);
    const size = Number(stats?.size ?? 0);
    const fits = size <= MAX_FILE_BYTES && bytes + size <= MAX_COPIED_BYTES && copied.length < MAX_COPIED_FILES;
    // A name that ends in a slash is a repository of its own that is no submodule.
    if (stats && (!fits || path.endsWith('/'))) {
      stamps.push([path, stampOf(stats)]);
    } else {
      copied.push(path);
      bytes += size;
    }
  }
  return { copied, stamps };
}

async function submodulesOf({ root, commonDir }: Repository, run: Git): Promise<Repository[]> {
  if (!existsSync(join(root, '.gitmodules'))) return [];
  const links = (await run(['ls-files', '-z', '--stage'])).split('\0').filter((entry) => entry.startsWith('160000 '));
  return links
    .flatMap((entry) => repositoryAt(join(root, decode(entry.slice(entry.indexOf('\t') + 1)))) ?? [])
    .filter((submodule) => submodule.commonDir.startsWith(commonDir + sep));
}

function statOf(root: string, path: string): BigIntStats | undefined {
  const bytes = Buffer.concat([Buffer.from(root + sep), Buffer.from(path, 'latin1')]);
  return bestEffort(() => lstatSync(bytes, { bigint: true, throwIfNoEntry: false }));
}

function stampOf(stats: BigIntStats | undefined): string {
  return stats?.isDirectory() ? 'folder' : `${stats?.size}:${stats?.mtimeNs}:${stats?.mode}`;
}

function decode(path: string): string {
  return Buffer.from(path, 'latin1').toString();
}
