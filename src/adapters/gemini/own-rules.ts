import { join } from 'node:path';
import type { Surroundings } from '../adapter.js';
import { type Json, objectOf, parseSettings, textsOf } from '../json.js';

const REFUSES = /^\s*decision\s*=\s*["'](deny|ask_user)["'].*$/m;

export function ownFolder({ env, home }: Surroundings): string {
  return join(env.GEMINI_CLI_HOME || home, '.gemini');
}

export function readSettings(folder: string, { read }: Surroundings): Json {
  return parseSettings(read(join(folder, 'settings.json')));
}

/** `--policy` takes the place of the user's policy files, so the rules in them that refuse are given again. */
export function usersRefusals(surroundings: Surroundings, priority: number): string[] {
  const { home, list, read } = surroundings;
  const folder = ownFolder(surroundings);
  const named = textsOf(readSettings(folder, surroundings).policyPaths).map((path) => path.replace(/^~/, () => home));
  return (named.length > 0 ? named : [join(folder, 'policies')])
    .flatMap((path) => [path, ...list(path).map((name) => join(path, name))])
    .filter((path) => path.endsWith('.toml'))
    .flatMap((path) => (read(path) ?? '').split(/^[ \t]*(?=\[\[)/m))
    .filter((table) => /^\[\[\s*rule\s*]]/.test(table) && REFUSES.test(table))
    .map((rule) =>
      rule.replace(REFUSES, 'decision = "deny"').replace(/^\s*priority\s*=.*$/m, `priority = ${priority}`),
    );
}

/** Below `full` the CLI does not read the project's settings, yet the tools that they take away should stay away. */
export function projectsExclusions(surroundings: Surroundings): string[] {
  return surroundings.projectFolders.flatMap((folder) =>
    textsOf(objectOf(readSettings(join(folder, '.gemini'), surroundings).tools).exclude),
  );
}

/** The variables that the project's own `.env` files would set in the CLI. */
export function projectsVariables({ projectFolders, home, read }: Surroundings): string[] {
  return projectFolders
    .filter((folder) => folder !== home)
    .flatMap((folder) => [join(folder, '.env'), join(folder, '.gemini', '.env')])
    .flatMap((path) => [...(read(path) ?? '').matchAll(/^[^\S\r\n]*(?:export\s+)?([\w.-]+)\s*[=:]/gm)])
    .flatMap(([, name]) => name ?? []);
}
