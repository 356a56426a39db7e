import { existsSync, readFileSync } from 'node:fs';
import { messageOf, SubagentError } from '../model/error.js';
import { fingerprint } from '../model/text.js';
import { VERSION } from '../model/version.js';
import { bestEffort, writeAtomic } from '../os/files.js';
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
  const bytes = readConfigFile(path);
  if (bytes === undefined) return {};
  const source = fingerprint(VERSION + bytes.toString('latin1'));
  const cached = bestEffort(() => readRecord<Cache>(cachePath, '', (cache) => cache.source === source));
  if (cached?.config) return cached.config;
  const config = (await import('./parse.js')).parseConfig(path, bytes);
  bestEffort(() => writeAtomic(cachePath, serialize({ source, config })));
  return config;
}

function readConfigFile(path: string): Buffer | undefined {
  try {
    return existsSync(path) ? readFileSync(path) : undefined;
  } catch (error) {
    throw new SubagentError(
      'invalid_config',
      `${path} cannot be read (${messageOf(error)})`,
      'Make it readable by you',
    );
  }
}
