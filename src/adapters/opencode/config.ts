import { join } from 'node:path';
import type { Surroundings } from '../adapter.js';
import { type Json, objectOf, textOf, withoutComments } from '../json.js';

export const CONFIG_NAMES = ['opencode.json', 'opencode.jsonc'];
const STRING_OR_LAST_COMMA = /("(?:[^"\\]|\\.)*")|,(?=\s*[}\]])/g;

/** OpenCode's config is JSON with comments and trailing commas. */
export function parseConfig(text: string | undefined): Json | undefined {
  try {
    const json = withoutComments(text).replace(STRING_OR_LAST_COMMA, '$1');
    return objectOf(JSON.parse(json.trim() || '{}'));
  } catch {
    return undefined;
  }
}

/** In the order in which OpenCode applies them: a later one wins. */
export interface Configs {
  user: Json[];
  project: Json[];
  /** OPENCODE_CONFIG_CONTENT. */
  inline: Json;
}

export function readConfigs({ env, home, projectFolders, read }: Surroundings): Configs {
  const load = (folder: string | undefined, names = CONFIG_NAMES): Json[] =>
    folder ? names.map((name) => parseConfig(read(join(folder, name))) ?? {}) : [];
  const outermostFirst = projectFolders.toReversed();
  return {
    user: [
      ...load(join(env.XDG_CONFIG_HOME || join(home, '.config'), 'opencode'), ['config.json', ...CONFIG_NAMES]),
      ...(env.OPENCODE_CONFIG ? [parseConfig(read(env.OPENCODE_CONFIG)) ?? {}] : []),
      ...[join(home, '.opencode'), env.OPENCODE_CONFIG_DIR].flatMap((folder) => load(folder)),
    ],
    project: [...outermostFirst, ...outermostFirst.map((folder) => join(folder, '.opencode'))].flatMap((folder) =>
      load(folder),
    ),
    inline: parseConfig(env.OPENCODE_CONFIG_CONTENT) ?? {},
  };
}

export function inOrder({ user, project, inline }: Configs): Json[] {
  return [...user, ...project, inline];
}

export function settingOf(configs: Json[], key: string): string | undefined {
  return configs.map((config) => textOf(config[key])).findLast(Boolean);
}

/** As OpenCode merges its own: objects key by key, and anything else replaced. */
export function merge(base: Json, over: Json): Json {
  const isPlain = (value: unknown): value is Json => value === objectOf(value) && !Array.isArray(value);
  const merged = Object.entries(over).map(([key, value]) => {
    const earlier = base[key];
    return [key, isPlain(earlier) && isPlain(value) ? merge(earlier, value) : value];
  });
  return { ...base, ...Object.fromEntries(merged) };
}
