// Who is writing in which checkout: a file per task, which lists the attempts that write there meanwhile.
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

export function noteNeighbour(root: string, key: string, neighbour: string): void {
  appendFileSync(join(folderOf(root), key), `${neighbour}\n`);
}

export function neighboursOf(root: string, key: string): string[] {
  return [...new Set(readText(join(folderOf(root), key))?.match(/.+/g))];
}

export function removeWriter(root: string, key: string): void {
  removeFile(join(folderOf(root), key));
}
