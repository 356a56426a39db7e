import type { BigIntStats } from 'node:fs';
import { join, sep } from 'node:path';
import { isWithin } from '../model/path.js';
import { bestEffort, fileStamp, makeFolder, removeFile, removeTree, writeAtomic } from '../os/files.js';
import { readRecord, serialize } from '../store/format.js';
import type { Ignored } from '../store/workspaces.js';
import { decode, type Git, inertGit, listOf } from './git.js';
import {
  copyIndex,
  gitPath,
  isLargeIndex,
  listSubmodules,
  listUnsaved,
  statOf,
  survey,
  uncoveredAmong,
} from './listing.js';
import { Recent } from './recent.js';
import { type Repository, repositoryAt } from './repository.js';
import { distrustIndex, overlooksAny } from './unseen.js';

const MAX_FILE_BYTES = 10_000_000;
const MAX_COPIED_BYTES = 100_000_000;
const MAX_COPIED_FILES = 2000;

/** By checkout: the stamp of an index that overlooks no file, which spares the next turn a process. */
const plainIndexes = new Map<string, string | undefined>();
const makers = new Recent(inertGit);

/** A checkout as it was. Paths are in latin1, as `git` gives them. */
export interface Checkout extends Repository {
  /** The git tree of its files, uncommitted and untracked ones included. */
  tree: string;
  /** The same with the task's changes, once they are on record. */
  after?: string;
  /** Files that were too large or too many to copy, by size and time. */
  stamps: [path: string, stamp: string][];
  ignored?: Ignored;
}

/** The repository first, then its submodules. */
export interface Snapshot {
  checkouts: Checkout[];
  /** Changed files that were too large or too many to keep. */
  unkept?: string[];
}

/** Records the checkout through an index and an object folder of our own, so the repository is not touched. */
export async function takeSnapshot(repository: Repository, folder: string): Promise<void> {
  removeTree(folder);
  makeFolder(join(folder, 'objects'));
  const checkouts: Checkout[] = [];
  const pending = [repository];
  for (const next of pending) {
    const run = await gitFor(next, folder, indexFile(folder, checkouts.length));
    const stamp = fileStamp(join(next.gitDir, 'index'));
    copyIndex(join(next.gitDir, 'index'), indexFile(folder, checkouts.length));
    const { unsaved, ignored } = await surveyAll(next.root, run, stamp);
    checkouts.push({
      ...next,
      ignored: { paths: ignored, at: Date.now() },
      ...(await record(next.root, unsaved, run)),
    });
    pending.push(...(await submodulesOf(next, run)));
  }
  saveSnapshot({ checkouts }, folder);
}

/** With the files that git is told to overlook, of which it keeps no more note in our index. */
async function surveyAll(root: string, run: Git, indexStamp: string | undefined): ReturnType<typeof survey> {
  const look = (): ReturnType<typeof survey> => survey(root, run, { withIgnored: true, refreshes: true });
  if (plainIndexes.get(root) === indexStamp) return look();
  const [overlooks, found] = await Promise.all([overlooksAny(run), look()]);
  if (overlooks && (await distrustIndex(run, root, [])).length > 0) return look();
  plainIndexes.set(root, indexStamp);
  return found;
}

/** Adds the changed files, given as absolute paths, so that the change can be shown later. */
export async function recordChanges({ checkouts }: Snapshot, folder: string, changed: string[]): Promise<void> {
  const snapshot: Required<Snapshot> = { checkouts: [], unkept: [] };
  for (const [number, checkout] of checkouts.entries()) {
    const paths = changed
      .filter((path) => checkoutOf(checkouts, path) === checkout)
      .map((path) => gitPath(checkout.root, path) + (path.endsWith(sep) ? '/' : ''));
    // The first index stays as it is, for whoever must work the changes out again if we are killed here.
    const index = `${indexFile(folder, number)}-after`;
    removeFile(`${index}.lock`);
    if (paths.length > 0) copyIndex(indexFile(folder, number), index);
    const kept =
      paths.length > 0 ? await record(checkout.root, paths, await gitFor(checkout, folder, index)) : undefined;
    removeFile(index);
    snapshot.checkouts.push({ ...checkout, after: kept?.tree });
    snapshot.unkept.push(...(kept?.stamps ?? []).map(([path]) => join(checkout.root, decode(path))));
  }
  saveSnapshot(snapshot, folder);
}

/** The innermost one: a submodule comes after its parent. */
export function checkoutOf(checkouts: Checkout[], path: string): Checkout | undefined {
  return checkouts.findLast(({ root }) => path !== root && isWithin(root, path));
}

async function record(root: string, paths: string[], run: Git): Promise<Pick<Checkout, 'tree' | 'stamps'>> {
  const { copied, stamps } = sortBySize(root, paths);
  if (copied.length > 0) await run(['update-index', '-z', '--add', '--remove', '--replace', '--stdin'], listOf(copied));
  return { stamps, tree: (await run(['write-tree', '--missing-ok'])).trim() };
}

function saveSnapshot(snapshot: Snapshot, folder: string): void {
  writeAtomic(join(folder, 'snapshot.json'), serialize(snapshot));
}

export function readSnapshot(folder: string): Snapshot | undefined {
  return readRecord<Snapshot>(join(folder, 'snapshot.json'), '', ({ checkouts }) => checkouts.length > 0);
}

/** The files that differ from the snapshot, as absolute paths. It writes nothing. */
export async function changedSince({ checkouts }: Snapshot, folder: string): Promise<string[]> {
  const lists = checkouts.map(async (checkout, number) => {
    // A worker could have pointed a submodule at a git config of its own making.
    if (bestEffort(() => repositoryAt(checkout.root))?.commonDir !== checkout.commonDir) return [];
    // Or have added a filter.
    await makers.renew(checkout.root);
    const stamps = new Map(checkout.stamps);
    const index = indexFile(folder, number);
    const run = await gitFor(checkout, folder, index);
    const unsaved = await listUnsaved(checkout.root, run, { isLarge: isLargeIndex(index) });
    const uncovered = checkout.ignored && uncoveredAmong(checkout.root, unsaved, checkout.ignored);
    const paths = new Set([...unsaved.filter((path) => !uncovered?.has(path)), ...stamps.keys()]);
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

async function gitFor({ root, commonDir }: Repository, folder: string, index: string): Promise<Git> {
  const env = {
    GIT_INDEX_FILE: index,
    GIT_OBJECT_DIRECTORY: join(folder, 'objects'),
    // Quoted, as a colon would otherwise split the path.
    GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(commonDir, 'objects')),
  };
  return (await makers.get(root))(root, env);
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
  return (await listSubmodules(root, run))
    .flatMap((path) => repositoryAt(join(root, decode(path))) ?? [])
    .filter((submodule) => submodule.commonDir.startsWith(commonDir + sep));
}

function stampOf(stats: BigIntStats | undefined): string {
  return stats?.isDirectory() ? 'folder' : `${stats?.size}:${stats?.mtimeNs}:${stats?.mode}`;
}
