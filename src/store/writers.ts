// Who is writing in which checkout: a file per task, which gains a byte when another task writes there too.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { fingerprint } from '../model/text.js';
import { listFolder, readText, removeFile, touch } from '../os/files.js';
import { homePath } from './paths.js';

function folderOf(root: string): string {
  return join(homePath('writers'), fingerprint(root));
}

/** Returns the other tasks that are listed for this checkout. */
export function addWriter(root: string, key: string): string[] {
  removeWriter(root, key);
  touch(join(folderOf(root), key));
  return listFolder(folderOf(root)).filter((other) => other !== key);
}

export function noteNeighbour(root: string, key: string): void {
  appendFileSync(join(folderOf(root), key), '+');
}

export function hadNeighbour(root: string, key: string): boolean {
  return Boolean(readText(join(folderOf(root), key)));
}

export function removeWriter(root: string, key: string): void {
  removeFile(join(folderOf(root), key));
}
