import { readFileSync } from 'node:fs';
import { messageOf, SubagentError } from '../model/error.js';
import { fingerprint } from '../model/text.js';
import { VERSION } from '../model/version.js';
import { bestEffort, unlessMissing, writeAtomic } from '../os/files.js';
import { readRecord, serialize } from '../store/format.js';
import { homePath } from '../store/paths.js';
import type { Config } from './schema.js';

export const DEFAULT_MAX_PARALLEL = 8;

interface Cache {
  source: string;
  config: Config;
}

/** Loading a YAML parser would double the time of a command, so the checked config is cached. */
export async function loadConfig(): Promise<Config> {
  const [path, cachePath] = [homePath('config.yaml'), homePath('config-cache.json')];
  const text = readConfigText(path);
  if (text === undefined) return {};
  const source = fingerprint(VERSION + text);
  const cached = bestEffort(() => readRecord<Cache>(cachePath, '', (cache) => cache.source === source));
  if (cached?.config) return cached.config;
  const config = (await import('./parse.js')).parseConfig(path, text);
  bestEffort(() => writeAtomic(cachePath, serialize({ source, config })));
  return config;
}

function readConfigText(path: string): string | undefined {
  try {
    return unlessMissing(() => new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path)));
  } catch (error) {
    const detail = `${path} cannot be read as UTF-8 text (${messageOf(error)})`;
    throw new SubagentError('invalid_config', detail, 'Save it as UTF-8, readable by you');
  }
}
