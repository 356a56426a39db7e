// A flush waits for the disk, and all tasks of a group would wait with it. So other threads do that.
import { closeSync, fsync, openSync } from 'node:fs';
import { bestEffort } from './files.js';
import { isWindows } from './platform.js';

const OPEN_AT_ONCE = 64;

const due: string[] = [];
let flushing: Promise<void> | undefined;

/** Makes files survive a power cut, and the renames in folders, on systems that can flush one. */
export function flushSoon(paths: string[]): void {
  due.push(...paths);
  flushing ??= drain();
}

export async function allFlushed(): Promise<void> {
  await flushing;
}

async function drain(): Promise<void> {
  do await Promise.all(due.splice(0, OPEN_AT_ONCE).map(flush));
  while (due.length > 0);
  flushing = undefined;
}

async function flush(path: string): Promise<void> {
  const fd = bestEffort(() => openSync(path, isWindows ? 'r+' : 'r'));
  if (fd === undefined) return;
  await new Promise((resolve) => fsync(fd, resolve));
  closeSync(fd);
}
