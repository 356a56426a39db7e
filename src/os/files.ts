import {
  closeSync,
  existsSync,
  linkSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  renameSync,
  rmSync,
  type Stats,
  statfsSync,
  statSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { hasCode } from '../model/error.js';
import { isWindows } from './platform.js';

export const PRIVATE_FILE = 0o600;

/** Node's own `recursive` reports a full or read-only disk as ENOENT, and never returns for a path under /proc. */
export function makeFolder(path: string, mode = 0o700): void {
  if (existsSync(path)) return;
  if (dirname(path) !== path) makeFolder(dirname(path), mode);
  try {
    mkdirSync(path, mode);
  } catch (error) {
    if (!hasCode(error, 'EEXIST')) throw error;
  }
}

/** `undefined` if the path, or a folder on the way to it, is not there. */
export function unlessMissing<Result>(act: () => Result): Result | undefined {
  try {
    return act();
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
    throw error;
  }
}

/** For work whose failure must not spoil the reply, such as a mark in a read-only folder. */
export function bestEffort<Result>(act: () => Result): Result | undefined {
  try {
    return act();
  } catch {
    return undefined;
  }
}

/** Unlike `existsSync` it throws where it may not look. A process's first exception costs more than a hundred of these. */
export function isThere(path: string): boolean {
  return existsSync(path) || unlessMissing(() => statSync(path, { throwIfNoEntry: false })) !== undefined;
}

export function readText(path: string): string | undefined {
  return unlessMissing(() => (isThere(path) ? readFileSync(path, 'utf8') : undefined));
}

export function readRange(path: string | Buffer, offset: number, length: number): Buffer {
  const fd = openSync(path, 'r');
  try {
    const buffer = Buffer.allocUnsafe(length);
    return buffer.subarray(0, readSync(fd, buffer, 0, length, offset));
  } finally {
    closeSync(fd);
  }
}

export function listFolder(path: string): string[] {
  return unlessMissing(() => (isThere(path) ? readdirSync(path) : undefined)) ?? [];
}

export function removeFile(path: string): void {
  unlessMissing(() => unlinkSync(path));
}

/** By when they last changed or were moved there. */
export function removeOlderThan(folder: string, ms: number, prefix = ''): void {
  for (const path of listFolder(folder).flatMap((name) => (name.startsWith(prefix) ? join(folder, name) : [])))
    bestEffort(() => Date.now() - lstatSync(path).ctimeMs > ms && removeTree(path));
}

export function removeTree(path: string): void {
  rmSync(path, { recursive: true, force: true, maxRetries: 3 });
}

/** An empty file needs no free block, so this works on a full disk. */
export function touch(path: string): void {
  makeFolder(dirname(path));
  closeSync(openSync(path, 'a', PRIVATE_FILE));
}

interface Manner {
  /** Makes the content survive a power cut. */
  flush?: boolean;
  mode?: number;
}

/** Readers see the old content or the new. */
export function writeAtomic(path: string, content: string | Buffer, manner: Manner = {}): void {
  withDraft(path, content, manner, (draft) => rename(draft, path));
}

/** Creates the file with its whole content, unless it exists. Of several callers exactly one gets `true`. */
export function createExclusive(path: string, content: string): boolean {
  try {
    withDraft(path, content, {}, (draft) => {
      linkSync(draft, path);
      unlinkSync(draft);
    });
    return true;
  } catch (error) {
    if (hasCode(error, 'EEXIST')) return false;
    throw error;
  }
}

/** A free path beside this one. A pid would not do, since threads and containers share them. */
export function draftOf(path: string): string {
  return `${path}.${Math.random().toString(36).slice(2)}`;
}

function withDraft(
  path: string,
  content: string | Buffer,
  { flush, mode = PRIVATE_FILE }: Manner,
  publish: (draft: string) => void,
): void {
  const draft = `${draftOf(path)}.tmp`;
  try {
    writeFileSync(draft, content, { mode, flush });
    publish(draft);
  } catch (error) {
    removeFile(draft);
    throw error;
  }
}

/** Windows refuses to replace a file while a reader or a virus scanner has it open. */
export function rename(from: string, to: string, triesLeft = 50): void {
  try {
    renameSync(from, to);
  } catch (error) {
    if (!isWindows || triesLeft === 0 || !hasCode(error, 'EPERM', 'EACCES', 'EBUSY')) throw error;
    pause(20);
    rename(from, to, triesLeft - 1);
  }
}

export function pause(ms: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}

export function isDiskFull(path: string): boolean {
  return bestEffort(() => statfsSync(path).bavail === 0) ?? false;
}

/** Deno tells a ctime in whole seconds, and there an mtime within that second has the rest. */
export function changedAt({ ctimeMs, mtimeMs }: Stats): number {
  return mtimeMs > ctimeMs && mtimeMs < ctimeMs + 1000 ? mtimeMs : ctimeMs;
}

/** Changes whenever the file does, and cannot be set back. */
export function fileStamp(path: string): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats && `${stats.ino}:${stats.size}:${changedAt(stats)}`;
}
