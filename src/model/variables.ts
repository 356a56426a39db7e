/** A shell's `${NAME:-default}` and the like, which `expand` would leave as they are. */
export const ODD_VARIABLE = /\$\{(?![A-Za-z_]\w*\})[^{}]*[{}]/;

/** Replaces each `${NAME}`. An empty variable counts as unset: it is usually a key that failed to load. */
export function expand(text: string, env: NodeJS.ProcessEnv, onUnset: (name: string) => string): string {
  return text.replace(
    /\$\{([A-Za-z_]\w*)\}/g,
    (_, name: string) => (Object.hasOwn(env, name) && env[name]) || onUnset(name),
  );
}

/** Whoever has it can run commands on the workers of a queue. */
export const REDIS_URL = 'SUBAGENT_REDIS_URL';
