// Loaded with the parsers, and so only when a file has changed.
import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import { changedAt, fileStamp, makeFolder, writeAtomic } from '../os/files.js';
import { serialize } from '../store/format.js';
import { MAY_BE_SECRET, mapValues, type Span } from './cache-entry.js';

/** File times are coarse: a file this fresh could change again and keep its stamp. */
const SETTLING_MS = 20;

/** The file at `path` had `stamp` when `bytes` were read. `source` is what a reader will compare. */
export function writeCache(
  cachePath: string,
  source: string,
  parsed: unknown,
  { path, stamp, bytes }: { path: string; stamp: string; bytes: Buffer },
): void {
  if (fileStamp(path) !== stamp || Math.abs(Date.now() - changedAt(statSync(path))) < SETTLING_MS) return;
  const json = JSON.stringify(parsed, (key, value: Record<string, string>) =>
    MAY_BE_SECRET.includes(key) ? mapValues(value, (text) => spanOf(text, bytes)) : value,
  );
  makeFolder(dirname(cachePath));
  writeAtomic(cachePath, serialize({ source, json }));
}

function spanOf(text: string, bytes: Buffer): Span {
  const start = bytes.indexOf(text);
  if (start === -1) throw new Error('A value with escapes cannot be cached');
  return [start, start + Buffer.byteLength(text)];
}
