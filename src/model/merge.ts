import { wantsRead } from './access.js';
import type { DefaultableOptions } from './options.js';

export const ACCESS_KEYS = ['access', 'read_only', 'permission_mode', 'sandbox', 'bypass', 'skip_permissions'] as const;
const GRANT_KEYS = ['allowed_tools', 'allow_command'] as const;
const PLACE_KEYS = ['worktree', 'in_place'] as const;
const ADDED_UP = ['allowed_tools', 'allow_command', 'add_dir', 'files'] as const;

/** Options whose values mean something to one CLI only. */
export const CLI_BOUND_KEYS = [
  ...['model', 'fallback_model', 'effort', 'own_agent', 'arg', 'allowed_tools'],
  ...['permission_mode', 'sandbox', 'session_id', 'resume', 'fork_session'],
] as const;

/** What a fallback and a reviewer take over, so that no part of a task runs outside its isolation. */
export function isolationOf({ isolation, image, container_name, screen_name }: DefaultableOptions): DefaultableOptions {
  return isolation ? { isolation, image, container_name, screen_name } : {};
}

export function without<Options extends object>(options: Options, keys: readonly string[]): Options {
  return Object.fromEntries(Object.entries(options).filter(([key]) => !keys.includes(key))) as Options;
}

export function defined<Options extends object>(options: Options): Options {
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined)) as Options;
}

/** Grants add up. A new choice of access or place replaces the old one, whichever switch made it, and `read` drops old grants. */
export function mergeOptions<Options extends DefaultableOptions>(earlier: Options, later: Options): Options {
  const isRead = wantsRead(later);
  const choices = [ACCESS_KEYS, PLACE_KEYS].filter((keys) => keys.some((key) => later[key]));
  const replaced = [...choices.flat(), ...(isRead ? GRANT_KEYS : [])];
  const kept = without(earlier, replaced);
  const added = ADDED_UP.filter((key) => kept[key] && later[key]).map((key) => [
    key,
    [...new Set([...(kept[key] ?? []), ...(later[key] ?? [])])],
  ]);
  return { ...kept, ...later, ...Object.fromEntries(added) };
}
