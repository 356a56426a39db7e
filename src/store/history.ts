import { appendFileSync, closeSync, openSync, statSync, writeSync } from 'node:fs';
import { dirname } from 'node:path';
import { isKey } from '../model/id.js';
import type { Task } from '../model/task.js';
import { listFolder, makeFolder, PRIVATE_FILE, readRange, readText } from '../os/files.js';
import { homePath, projectPath } from './paths.js';

const CHUNK_BYTES = 4096;

type Listed = Pick<Task, 'key' | 'request' | 'chain'>;

export function listProjects(): string[] {
  return listFolder(homePath('projects'));
}

/**
 * A line has a key, and the agents and personas that the task may come to have. Its line break comes first, so that an
 * entry cut short by a full disk cannot spoil the next.
 */
export function appendToHistory(project: string, tasks: Listed[]): void {
  const path = projectPath(project, 'history');
  makeFolder(dirname(path));
  appendFileSync(path, tasks.map(lineOf).join(''), { mode: PRIVATE_FILE });
}

function lineOf({ key, request, chain = [request] }: Listed): string {
  const names = new Set(chain.flatMap(({ agent, options }) => [agent, options.persona ?? []].flat()));
  return `\n${[key, ...names].map(encodeURIComponent).join(' ')}`;
}

/**
 * The project's task keys, newest first. It reads from the end, so old tasks cost nothing until they are reached.
 * With `agents`, those are left out that can have none of them.
 */
export function* readHistory(project: string, agents?: string[]): Generator<string> {
  const path = projectPath(project, 'history');
  const wanted = agents && new Set(agents.map(encodeURIComponent));
  let carried = '';
  for (let end = statSync(path, { throwIfNoEntry: false })?.size ?? 0; end > 0; end -= CHUNK_BYTES) {
    const start = Math.max(0, end - CHUNK_BYTES);
    const lines = (readRange(path, start, end - start).toString('latin1') + carried).split('\n');
    carried = start > 0 ? (lines.shift() ?? '') : '';
    for (const line of lines.reverse()) {
      const [key = '', ...names] = line.split(' ');
      if (isKey(key) && (!wanted || names.length === 0 || names.some((name) => wanted.has(name)))) yield key;
    }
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
    for (const entry of text.matchAll(/^(\w+).*/gm)) {
      const { length } = entry[0];
      if (keys.has(entry[1] as string)) writeSync(fd, Buffer.alloc(length, ' '), 0, length, entry.index);
    }
  } finally {
    closeSync(fd);
  }
}
