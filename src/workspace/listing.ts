// Paths here are relative to a checkout's root and in latin1, as `git` gives them.
import { type BigIntStats, copyFileSync, existsSync, lstatSync, statSync, utimesSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { bestEffort, unlessMissing } from '../os/files.js';
import { stateHome } from '../store/paths.js';
import type { Ignored } from '../store/workspaces.js';
import { encode, entriesIn, type Git } from './git.js';

/** Unlike `ls-files`, it looks at the files on all cores. An entry's second letter compares the index with the disk. */
const STATUS = ['status', '--porcelain', '-z', '--no-renames', '--ignore-submodules=dirty'];
const LARGE_INDEX_BYTES = 800_000;
const DOTTED = /(^|\/)\./;

interface Manner {
  /** Also lists the files and folders that an ignore rule names, at no further cost. */
  withIgnored?: boolean;
  /** Only for an index of ours: git notes there which files it had to read, and need not read them the next time. */
  refreshes?: boolean;
  /** `status` looks for new files only after the others. A second process is worth it where those are many. */
  isLarge?: boolean;
}

/** What differs from the index, untracked files included. A name that ends in a slash is a repository of its own. */
export async function listUnsaved(root: string, run: Git, manner?: Manner): Promise<string[]> {
  return (await survey(root, run, manner)).unsaved;
}

export async function survey(
  root: string,
  run: Git,
  manner: Manner = {},
): Promise<Record<'unsaved' | 'ignored', string[]>> {
  const entries = await statusOf(run, manner).catch(() => listFiles(run, '--modified', '--deleted', '--others'));
  const ownFiles = `${gitPath(root, stateHome())}/`;
  // It may be gone again by now.
  const isPassing = (path: string): boolean => DOTTED.test(path) && (!statOf(root, path) || isMountPoint(root, path));
  const paths = entries.flatMap((entry) =>
    entry[1] === ' ' || entry[1] === '!' || (entry[1] === '?' && isPassing(entry.slice(3))) ? [] : entry.slice(3),
  );
  return {
    unsaved: [...new Set(paths)].filter((path) => !path.startsWith(ownFiles)),
    ignored: entries.flatMap((entry) => (entry[1] === '!' ? entry.slice(3) : [])),
  };
}

/** A task that rewrites `.gitignore` has not made the files that then come to light, such as a `.env`. */
export function uncoveredAmong(root: string, paths: string[], { paths: entries, at }: Ignored): Set<string> {
  const ignored = new Set(entries);
  const isUncovered = (path: string): boolean => {
    const parts = [...foldersAbove(path).map((folder) => `${folder}/`), path];
    const first = parts.findIndex((part) => ignored.has(part));
    // A file keeps its time when its folder is moved there.
    return first !== -1 && parts.slice(first).every((part) => Number(statOf(root, part)?.ctimeMs) < at);
  };
  return new Set(ignored.size > 0 ? paths.filter(isUncovered) : []);
}

async function statusOf(run: Git, { withIgnored, refreshes, isLarge }: Manner): Promise<string[]> {
  const status = [
    ...(refreshes ? [] : ['--no-optional-locks']),
    ...STATUS,
    `--ignored=${withIgnored ? 'matching' : 'no'}`,
  ];
  if (!isLarge || withIgnored) return entriesIn(await run([...status, '--untracked-files=all']));
  const [untracked, tracked] = await Promise.all([
    listFiles(run, '--others'),
    run([...status, '--untracked-files=no']),
  ]);
  return [...entriesIn(tracked), ...untracked];
}

/** Entries like those of `status`, which fails where a worker has left HEAD broken. This does not need it. */
async function listFiles(run: Git, ...kinds: string[]): Promise<string[]> {
  const listed = await run(['ls-files', '-z', '-t', ...kinds, '--exclude-standard']);
  return entriesIn(listed).map((entry) => ` ${entry}`);
}

/** From about 10,000 files. */
export function isLargeIndex(index: string): boolean {
  return (statSync(index, { throwIfNoEntry: false })?.size ?? 0) > LARGE_INDEX_BYTES;
}

/**
 * While a command runs in a host's sandbox, as a `wait` may, the project has an empty read-only file in the place of
 * each setting that the sandbox guards, such as `.bashrc`.
 */
export function isMountPoint(root: string, path: string): boolean {
  const stats = DOTTED.test(path) ? statOf(root, path) : undefined;
  return stats?.isFile() === true && stats.size === 0n && (stats.mode & 0o222n) === 0n;
}

export async function listSubmodules(root: string, run: Git): Promise<string[]> {
  if (!existsSync(join(root, '.gitmodules'))) return [];
  return entriesIn(await run(['ls-files', '-z', '--stage']))
    .filter((entry) => entry.startsWith('160000 '))
    .map((entry) => entry.slice(entry.indexOf('\t') + 1));
}

/** The copy keeps its time, by which git knows which entries may have changed in the second of its writing. */
export function copyIndex(index: string, copy: string): void {
  unlessMissing(() => {
    const { atime, mtime } = statSync(index);
    copyFileSync(index, copy);
    utimesSync(copy, atime, mtime);
  });
}

export function gitPath(root: string, absolute: string): string {
  return encode(relative(root, absolute).replaceAll(sep, '/'));
}

export function diskPath(root: string, path: string): Buffer {
  return Buffer.concat([Buffer.from(root + sep), Buffer.from(path, 'latin1')]);
}

export function statOf(root: string, path: string): BigIntStats | undefined {
  return bestEffort(() => lstatSync(diskPath(root, path), { bigint: true, throwIfNoEntry: false }));
}

/** The folders above a path, outermost first. */
export function foldersAbove(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}
