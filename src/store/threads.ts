// A thread is the order of the tasks that share a session. It has the key of the first, and a file once it has two.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { isKey } from '../model/id.js';
import { listFolder, makeFolder, PRIVATE_FILE, readText, removeFile } from '../os/files.js';
import { homePath } from './paths.js';

export function appendToThread(thread: string, key: string): void {
  makeFolder(homePath('threads'));
  appendFileSync(join(homePath('threads'), thread), `\n${key}`, { mode: PRIVATE_FILE });
}

export function readThread(thread: string): string[] {
  return [thread, ...(readText(join(homePath('threads'), thread)) ?? '').split('\n').filter(isKey)];
}

/** Those that have had a follow-up. */
export function listThreads(): string[] {
  return listFolder(homePath('threads'));
}

export function removeThread(thread: string): void {
  removeFile(join(homePath('threads'), thread));
}
