import { chmodSync, mkdirSync, readdirSync, renameSync, rmdirSync, unlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bestEffort, makeFolder, readRange, removeTree, unlessMissing } from '../os/files.js';
import { decode, listOf } from './git.js';
import { diskPath, foldersAbove, statOf } from './listing.js';
import { type Checkout, type Difference, type Objects, withIndex } from './objects.js';

/** In the checkout, so that a rename from it stays on one disk. */
const STAGING = '.subagent-apply';

/**
 * Takes a checkout's files from one tree to another, each by one rename, so it can be run again after a kill.
 * If some are like neither tree, somebody has edited them: they are returned, and nothing is written unless
 * `regardless`, and then only the others.
 */
export async function writeFiles(
  objects: Objects,
  checkout: Checkout,
  from: string,
  to: string,
  { regardless = false } = {},
): Promise<string[]> {
  const staging = join(checkout.root, STAGING);
  const differences = await objects.differences(from, to);
  if (differences.length === 0) return [];
  try {
    // A full disk shows here, before any file of the user's is touched.
    await stageFiles(objects, checkout, to, differences);
    const now = await objects.withFiles(
      from,
      checkout,
      differences.map(({ path }) => path),
    );
    const [moved, due] = await Promise.all([objects.changedPaths(from, now), objects.differences(now, to)]);
    const hasMoved = new Set(moved);
    const edited = due.map(({ path }) => path).filter((path) => hasMoved.has(path));
    if (edited.length > 0 && !regardless) return edited;
    const own = due.filter(({ path }) => !hasMoved.has(path));
    // Deletions come first, as a file may make way for a folder of its name.
    for (const { path } of own.filter(({ to }) => !to)) unlessMissing(() => unlinkSync(diskPath(checkout.root, path)));
    removeEmptied(checkout.root, differences);
    putInPlace(checkout.root, join(staging, 'files'), own);
    return edited;
  } finally {
    bestEffort(() => removeTree(staging));
  }
}

function stageFiles(objects: Objects, checkout: Checkout, tree: string, differences: Difference[]): Promise<void> {
  const staging = join(checkout.root, STAGING);
  removeTree(staging);
  makeFolder(staging);
  writeFileSync(join(staging, '.gitignore'), '*\n');
  const paths = differences.filter(({ to }) => to).map(({ path }) => path);
  return withIndex(async (index) => {
    const git = objects.at(checkout, index);
    await git(['read-tree', tree]);
    const checkOut = ['checkout-index', '-f', '-z', '--stdin', `--prefix=${STAGING}/files/`];
    await git(checkOut, listOf(paths));
    // `core.autocrlf` would give CRLF to a script that the user has with LF, and it would no longer start.
    const converted = paths.filter(
      (path) => lineEndOf(join(staging, 'files'), path) === '\r\n' && lineEndOf(checkout.root, path) === '\n',
    );
    if (converted.length > 0)
      await git(['-c', 'core.autocrlf=false', '-c', 'core.eol=lf', ...checkOut], listOf(converted));
  });
}

function lineEndOf(root: string, path: string): string | undefined {
  const start = statOf(root, path)?.isFile() && bestEffort(() => readRange(diskPath(root, path), 0, 8000));
  return start ? /\r?\n/.exec(start.toString('latin1'))?.[0] : undefined;
}

function removeEmptied(root: string, differences: Difference[]): void {
  const folders = new Set(differences.filter(({ to }) => !to).flatMap(({ path }) => foldersAbove(path)));
  for (const folder of [...folders].sort().reverse())
    if (!isCurrentFolder(root, folder)) bestEffort(() => rmdirSync(diskPath(root, folder)));
}

function putInPlace(root: string, staged: string, differences: Difference[]): void {
  for (const { path, from, to } of differences.filter(({ to }) => to)) {
    for (const folder of foldersAbove(path))
      if (!statOf(root, folder)?.isDirectory()) mkdirSync(diskPath(root, folder));
    const old = statOf(root, path);
    if (old?.isDirectory()) removeFolder(root, path);
    // Git knows only the executable bit, and a private file must stay private.
    if (old?.isFile() && to?.startsWith('100'))
      chmodSync(diskPath(staged, path), permissionsAfter(Number(old.mode), from, to));
    renameSync(diskPath(staged, path), diskPath(root, path));
  }
}

function removeFolder(root: string, path: string): void {
  const [left] = readdirSync(diskPath(root, path));
  if (left) throw new Error(`a file takes the place of the folder ${decode(path)}, which still has your ${left}`);
  rmdirSync(diskPath(root, path));
}

function permissionsAfter(mode: number, from: string | undefined, to: string): number {
  if (from === to) return mode & 0o777;
  return to === '100755' ? (mode & 0o777) | ((mode & 0o444) >> 2) : mode & 0o666;
}

/** The caller's shell would be left in a folder that is gone. */
function isCurrentFolder(root: string, folder: string): boolean {
  return bestEffort(() => diskPath(root, folder).toString() === process.cwd()) ?? false;
}
