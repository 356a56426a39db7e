// What is done to one item's file, in whichever column it is.
import { createHash } from 'node:crypto';
import { appendFileSync, existsSync, lstatSync, readFileSync, writeFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { MAX_PROMPT_BYTES } from '../model/limits.js';
import { isText } from '../model/text.js';
import { bestEffort, makeFolder, rename, unlessMissing } from '../os/files.js';
import type { Report } from './source.js';

export function freeName(name: string, id: string, folders: string[]): string {
  const isTaken = folders.some((folder) => existsSync(join(folder, name)));
  return isTaken ? `${name.slice(0, -extname(name).length)}-${id.slice(-8)}${extname(name)}` : name;
}

export function digestOf(path: string): string | undefined {
  return bestEffort(() =>
    lstatSync(path).size > MAX_PROMPT_BYTES
      ? undefined
      : createHash('sha256').update(readFileSync(path)).digest('base64url'),
  );
}

export function writeApart(path: string, { heading, text, notes }: Report): void {
  makeFolder(join(path, '..'), 0o777);
  writeFileSync(`${path}.why.txt`, `${[heading, text, ...notes].join('\n')}\n`);
}

/** Says whether the file was still there. */
export function move(from: string, to: string): boolean {
  makeFolder(join(to, '..'), 0o777);
  return (
    unlessMissing(() => {
      rename(from, to);
      return true;
    }) === true
  );
}

/** Says whether the file has the report now. One that is not UTF-8 text would be spoilt by it, and one that is read-only stays so. */
export function append(path: string, marker: string, { heading, text, notes }: Report): boolean {
  const stats = lstatSync(path);
  const bytes =
    stats.isFile() && stats.size <= MAX_PROMPT_BYTES && stats.mode & 0o200
      ? bestEffort(() => readFileSync(path))
      : undefined;
  if (!bytes || !isText(bytes)) return false;
  if (bytes.includes(marker)) return true;
  const parts = [`${marker}\n## ${heading}`, text, notes.map((note) => `- ${note}`).join('\n')].filter(Boolean);
  appendFileSync(path, `\n\n${parts.join('\n\n')}\n`.replace(/\r?\n/g, bytes.includes('\r\n') ? '\r\n' : '\n'));
  return true;
}
