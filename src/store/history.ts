import { appendFileSync, closeSync, openSync, statSync, writeSync } from 'node:fs';
import { dirname } from 'node:path';
import { isKey, KEY_LENGTH } from '../model/id.js';
import { listFolder, makeFolder, PRIVATE_FILE, readRange, readText } from '../os/files.js';
import { homePath, projectPath } from './paths.js';

const CHUNK_BYTES = 4096;

export function listProjects(): string[] {
  return listFolder(homePath('projects'));
}

/** The line break comes first, so that an entry cut short by a full disk cannot spoil the next. */
export function appendToHistory(project: string, keys: string[]): void {
  const path = projectPath(project, 'history');
  makeFolder(dirname(path));
  appendFileSync(path, keys.map((key) => `\n${key}`).join(''), { mode: PRIVATE_FILE });
}

/** The project's task keys, newest first. It reads from the end, so old tasks cost nothing until they are reached. */
export function* readHistory(project: string): Generator<string> {
  const path = projectPath(project, 'history');
  let carried = '';
  for (let end = statSync(path, { throwIfNoEntry: false })?.size ?? 0; end > 0; end -= CHUNK_BYTES) {
    const start = Math.max(0, end - CHUNK_BYTES);
    const lines = (readRange(path, start, end - start).toString('latin1') + carried).split('\n');
    carried = start > 0 ? (lines.shift() ?? '') : '';
    yield* lines.filter(isKey).reverse();
  }
}

/** Blanks entries in place: rewriting the file would lose one that is appended meanwhile. */
export function eraseFromHistory(project: string, keys: Set<string>): void {
  const path = projectPath(project, 'history');
  const text = readText(path);
  if (!text) return;
  // Deno ignores the position where it is given a string.
  const fd = openSync(path, 'r+');
  try {
    for (const entry of text.matchAll(/\w+/g)) {
      if (keys.has(entry[0])) writeSync(fd, Buffer.alloc(KEY_LENGTH, ' '), 0, KEY_LENGTH, entry.index);
    }
  } finally {
    closeSync(fd);
  }
}
