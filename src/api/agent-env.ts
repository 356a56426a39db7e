import type { Adapter } from '../adapters/adapter.js';
import { isModelKey } from '../adapters/environment.js';
import { type Agent, invalidIn, type Layer } from '../config/profiles.js';
import type { Profile } from '../config/schema.js';
import { surroundingsOf } from '../engine/surroundings.js';
import { without } from '../model/merge.js';
import type { Request } from '../model/request.js';
import { expand } from '../model/variables.js';

/** A CLI with no key would send its stored login instead. */
const NO_KEY = 'none';
/** These go to the server with the login, not in its place. */
const BESIDE_A_KEY = /_(HEADERS|CLIENT_KEY)$/;
const ENDPOINT_ENDING = /_(BASE_URL|API_BASE|ENDPOINT)$/;
/** As a word of its own, and so not in `database_url`. */
const NAMES_A_SERVER = /((?<![a-zA-Z])(base|BASE)|Base).?(url|Url|URL)/;

export interface AgentEnv {
  values: Record<string, string>;
  /** Inherited variables that the CLI must not see. */
  hidden: string[];
  /** It talks to another server than its vendor's. */
  isRedirected: boolean;
}

/** The variables of an agent's profiles, with those of `--env` on top. */
export function environmentOf(
  agent: Agent,
  adapter: Adapter,
  { options, cwd, first_agent = agent.name }: Pick<Request, 'options' | 'cwd' | 'first_agent'>,
  given: Record<string, string>,
): AgentEnv {
  const keysIn = (env: NodeJS.ProcessEnv): string[] => [
    ...adapter.credentials(options, surroundingsOf(cwd, { ...process.env, ...env })),
    ...Object.keys(env).filter(isModelKey),
  ];
  let values: Record<string, string> = {};
  let isRedirected = false;
  for (const layer of agent.layers) {
    const { env = {}, command = [] } = layer.profile;
    for (const word of command) expandIn(layer, 'command', word);
    if (redirects(layer.profile, adapter)) {
      // A key that was meant for one server is never sent to another.
      values = without(values, keysIn(values));
      isRedirected = true;
    }
    for (const [name, value] of Object.entries(env)) values[name] = expandIn(layer, `env.${name}`, value);
  }
  Object.assign(values, isRedirected && first_agent !== agent.name ? without(given, keysIn(given)) : given);
  if (isRedirected) {
    const hidden = [...new Set(keysIn({ ...process.env, ...values }))];
    return { values: { ...dummyKey(adapter, values, hidden), ...values }, hidden, isRedirected };
  }
  if (!options.no_api_key) return { values, hidden: [], isRedirected };
  const hidden = agent.builtIn ? adapter.meteredKeys : Object.keys({ ...process.env, ...values }).filter(isModelKey);
  return { values: { ...without(values, hidden), ...given }, hidden, isRedirected };
}

/** By a variable, in an argument, or inside config that a variable holds. */
function redirects({ env = {}, command = [], arg = [] }: Profile, adapter: Adapter): boolean {
  const isEndpoint = (name: string): boolean =>
    adapter.endpointVariables.includes(name) ||
    (ENDPOINT_ENDING.test(name) && isModelKey(name.replace(ENDPOINT_ENDING, '_KEY')));
  return (
    Object.keys(env).some(isEndpoint) ||
    [...command.slice(1), ...arg, ...Object.values(env)].some((text) =>
      NAMES_A_SERVER.test(text.replace(/\$\{\w+\}/g, '')),
    )
  );
}

function dummyKey({ meteredKeys }: Adapter, values: Record<string, string>, keys: string[]): Record<string, string> {
  if (keys.some((name) => values[name] && !BESIDE_A_KEY.test(name))) return {};
  // The last word is the narrowest: GOOGLE_GEMINI_BASE_URL goes with GEMINI_API_KEY.
  const vendors = Object.keys(values)
    .filter((name) => ENDPOINT_ENDING.test(name))
    .flatMap((name) => name.split('_').reverse());
  const [key = meteredKeys[0]] = vendors.flatMap((word) => meteredKeys.filter((name) => name.startsWith(`${word}_`)));
  return key ? { [key]: NO_KEY } : {};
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
