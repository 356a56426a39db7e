import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, SubagentError } from '../model/error.js';
import { fingerprint } from '../model/text.js';
import { VERSION } from '../model/version.js';
import { bestEffort, changedAt, fileStamp, makeFolder, writeAtomic } from '../os/files.js';
import { readRecord, serialize } from '../store/format.js';
import { homePath } from '../store/paths.js';

type Parsers = typeof import('./parse.js');
type Span = [start: number, end: number];

const MAX_FILE_BYTES = 1_000_000;
/** File times are coarse: a file this fresh could change again and keep its stamp. */
const SETTLING_MS = 20;

const MAY_BE_SECRET = ['env', 'headers', 'telegram'];

let mayWrite = true;

/** A dry run stores nothing. */
export function freezeCache(isFrozen: boolean): void {
  mayWrite = !isFrozen;
}

/**
 * A file of config, parsed; `undefined` if it is not there. Loading a YAML parser would double the time of a
 * command, so the result is cached. Values that may be keys are cached only as places in the file.
 */
export async function loadParsed<Name extends keyof Parsers>(
  parser: Name,
  path: string,
  base: string,
): Promise<ReturnType<Parsers[Name]> | undefined> {
  const stamp = bestEffort(() => fileStamp(path));
  if (stamp === undefined) return undefined;
  const bytes = readConfigFile(path);
  const [cachePath, source] = [join(homePath('cache'), fingerprint(parser + path)), `${VERSION} ${stamp}`];
  const cached = bestEffort(() =>
    readRecord<{ source: string; json: string }>(cachePath, '', (cache) => cache.source === source),
  );
  const unpack = (key: string, value: Record<string, Span>): unknown =>
    MAY_BE_SECRET.includes(key) ? mapValues(value, (span) => bytes.toString('utf8', ...span)) : value;
  const known = cached && bestEffort(() => JSON.parse(cached.json, unpack));
  if (known) return known;

  const parsed = (await import('./parse.js'))[parser](path, bytes, base) as ReturnType<Parsers[Name]>;
  const pack = (key: string, value: Record<string, string>): unknown =>
    MAY_BE_SECRET.includes(key) ? mapValues(value, (text) => spanOf(text, bytes)) : value;
  bestEffort(() => {
    if (!mayWrite || fileStamp(path) !== stamp || Math.abs(Date.now() - changedAt(statSync(path))) < SETTLING_MS)
      return;
    const json = JSON.stringify(parsed, pack);
    makeFolder(homePath('cache'));
    writeAtomic(cachePath, serialize({ source, json }));
  });
  return parsed;
}

export function readConfigFile(path: string): Buffer {
  try {
    const stats = statSync(path);
    if (!stats.isFile() || stats.size > MAX_FILE_BYTES) throw new Error('it is not a file of 1 MB or less');
    return readFileSync(path);
  } catch (error) {
    throw new SubagentError(
      'invalid_config',
      `${path} cannot be read (${messageOf(error)})`,
      'Make it a text file that you can read',
    );
  }
}

function spanOf(text: string, bytes: Buffer): Span {
  const start = bytes.indexOf(text);
  if (start === -1) throw new Error('A value with escapes cannot be cached');
  return [start, start + Buffer.byteLength(text)];
}

function mapValues<From, To>(record: Record<string, From>, change: (value: From) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));
}
