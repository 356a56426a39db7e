import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, SubagentError } from '../model/error.js';
import { fingerprint } from '../model/text.js';
import { VERSION } from '../model/version.js';
import { bestEffort, fileStamp } from '../os/files.js';
import { readRecord } from '../store/format.js';
import { homePath } from '../store/paths.js';
import { MAY_BE_SECRET, mapValues, type Span } from './cache-entry.js';

type Parsers = typeof import('./parse.js');

const MAX_FILE_BYTES = 1_000_000;

let mayWrite = true;

/** A dry run stores nothing. */
export function freezeCache(isFrozen: boolean): void {
  mayWrite = !isFrozen;
}

export function isCacheFrozen(): boolean {
  return !mayWrite;
}

/**
 * A file of config, parsed; `undefined` if it is not there. Loading a YAML parser would double the time of a
 * command, so the result is cached.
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
  const { writeCache } = await import('./cache-write.js');
  if (mayWrite) bestEffort(() => writeCache(cachePath, source, parsed, { path, stamp, bytes }));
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
