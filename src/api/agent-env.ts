import type { Adapter } from '../adapters/adapter.js';
import { isModelKey } from '../adapters/environment.js';
import { type Agent, invalidIn, type Layer } from '../config/profiles.js';
import { surroundingsOf } from '../engine/surroundings.js';
import { without } from '../model/merge.js';
import type { AgentOptions } from '../model/options.js';
import { expand } from '../model/variables.js';

/** A CLI with no key would send its stored login instead. */
const NO_KEY = 'none';

export interface AgentEnv {
  values: Record<string, string>;
  /** Inherited variables that the CLI must not see. */
  hidden: string[];
  /** It talks to another server than its vendor's, so its own idea of cost is wrong. */
  isRedirected: boolean;
}

/** The variables of an agent's profiles, with `given` on top. */
export function environmentOf(
  agent: Agent,
  adapter: Adapter,
  options: AgentOptions,
  given: Record<string, string>,
  cwd: string,
): AgentEnv {
  const ownKeys = (): string[] => adapter.credentials(options, surroundingsOf(cwd, process.env));
  let values: Record<string, string> = {};
  let isRedirected = false;
  for (const layer of agent.layers) {
    const { env = {}, command = [], arg = [] } = layer.profile;
    for (const word of command) expandIn(layer, 'command', word);
    const redirects =
      adapter.endpointVariables.some((name) => name in env) || arg.some((word) => /base.?url/i.test(word));
    // A key that was meant for one server is never sent to another.
    if (redirects) values = without(values, ownKeys());
    isRedirected ||= redirects;
    for (const [name, value] of Object.entries(env)) values[name] = expandIn(layer, `env.${name}`, value);
  }
  Object.assign(values, given);
  const [firstKey] = adapter.meteredKeys;
  if (isRedirected && firstKey && !ownKeys().some((name) => values[name])) values[firstKey] = NO_KEY;
  const metered = agent.builtIn ? adapter.meteredKeys : Object.keys(process.env).filter(isModelKey);
  if (options.no_api_key && !isRedirected) values = { ...without(values, metered), ...given };
  return { values, hidden: isRedirected ? ownKeys() : options.no_api_key ? metered : [], isRedirected };
}

function expandIn(layer: Layer, key: string, text: string): string {
  return expand(text, process.env, (name) => {
    throw invalidIn(
      layer,
      `needs the variable ${name} for ${key}, and it is not set`,
      `Set ${name}, or use another agent`,
    );
  });
}
