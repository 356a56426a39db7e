// Changes to the files of a config, from the API.
import { realpathSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { trust } from '../api/trust.js';
import { entriesOf } from '../board/entries.js';
import { readConfigFile } from '../config/cache.js';
import { loadSetup, refuseUntrusted, type Setup, type Source } from '../config/load.js';
import { parseConfig } from '../config/parse.js';
import { invalidAt } from '../config/place.js';
import { Yaml } from '../config/yaml.js';
import { withValue } from '../config/yaml-edit.js';
import { misuse, SubagentError } from '../model/error.js';
import { oneOf } from '../model/option.js';
import { bestEffort, fileStamp, makeFolder, writeAtomic } from '../os/files.js';
import { withClaim } from '../store/locks.js';
import type { Scope } from './shapes.js';

export const SCOPE = {
  scope: { ...oneOf<Scope>(['user', 'project']), description: "Whose config (default: where it is, else the user's)" },
};

export function scopeOf({ sources }: Setup, source: Source | undefined): Scope {
  return source && source === sources[1] ? 'project' : 'user';
}

export function textOf(path: string): string {
  return fileStamp(path) === undefined ? '' : readConfigFile(path).toString();
}

/** As it was typed, with no path made absolute and no duration a number. */
export function typedIn({ file }: Source): {
  board?: Record<string, Record<string, unknown>>;
  hooks?: Record<string, unknown>[];
} {
  return new Yaml(textOf(file), (line, problem) => invalidAt(file, line, problem)).value() ?? {};
}

/** A project's config that was trusted stays so: whoever has the token is the person that `trust` would ask. */
export function changeConfig(
  root: string,
  choose: (setup: Setup) => Scope,
  change: (source: Source, setup: Setup) => void,
): Promise<void> {
  return withClaim('config', '', async () => {
    const setup = await loadSetup(root);
    const scope = choose(setup);
    const source = setup.sources[scope === 'user' ? 0 : 1];
    if (!source && setup.untrusted) refuseUntrusted(setup.untrusted.folder, "The project's config");
    if (!source)
      throw misuse(
        'The project has no config',
        "Use the user's, or make .subagent/config.yaml and run: subagent-cli trust",
      );
    change(source, setup);
    if (scope === 'project') await trust(async () => true).catch(() => {});
  });
}

/** Nothing is written unless the whole config is valid with it. `undefined` removes the key. */
export function setInConfig(source: Source, setup: Setup, root: string, keys: string[], value: unknown): void {
  const text = withValue(source.file, textOf(source.file), keys, value);
  if (Buffer.byteLength(text) > 1_000_000)
    throw new SubagentError('limit_exceeded', 'The config would be larger than 1 MB', 'Use a prompt_file');
  try {
    const config = parseConfig(source.file, Buffer.from(text), source.base);
    entriesOf({ sources: setup.sources.map((other) => (other === source ? { ...source, config } : other)) }, root);
  } catch (error) {
    // Its line is one of a file that is never written.
    throw error instanceof SubagentError
      ? new SubagentError(error.error, error.detail.replace(/^.*?, line \d+: /, ''), 'Correct it; nothing was saved')
      : error;
  }
  saveFile(source.file, text);
}

/** Through a link, as dotfiles often are one. */
export function saveFile(path: string, text: string): void {
  const real = bestEffort(() => realpathSync.native(path)) ?? path;
  makeFolder(dirname(real));
  writeAtomic(real, text, { flush: true, mode: statSync(real, { throwIfNoEntry: false })?.mode });
}
