import { join } from 'node:path';
import type { Surroundings } from '../adapter.js';
import { objectOf, parseObject, textsOf } from '../json.js';
import { refusalsIn } from '../messages/settings.js';

export interface OwnSettings {
  /** Rules that deny a call, or ask about it when nobody is there to answer. */
  refusals: string[];
  hasExtraFolders: boolean;
}

export function configFolder({ env, home }: Surroundings): string {
  return env.CLAUDE_CONFIG_DIR ?? join(home, '.claude');
}

export function accountFile({ env, home }: Surroundings): string {
  return join(env.CLAUDE_CONFIG_DIR ?? home, '.claude.json');
}

/** What the user's and the project's settings files say about permissions. */
export function readOwnSettings(surroundings: Surroundings): OwnSettings {
  const { projectFolders, read } = surroundings;
  const files = [
    join(configFolder(surroundings), 'settings.json'),
    ...projectFolders.flatMap((folder) =>
      ['settings.json', 'settings.local.json'].map((name) => join(folder, '.claude', name)),
    ),
  ];
  const all = files.map((file) => parseObject(read(file) ?? ''));
  return {
    refusals: [...new Set(all.flatMap(refusalsIn))],
    hasExtraFolders: all.some(({ permissions }) => textsOf(objectOf(permissions).additionalDirectories).length > 0),
  };
}
