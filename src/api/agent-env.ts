import type { Adapter } from '../adapters/adapter.js';
import { isModelKey, isVendorsServer } from '../adapters/environment.js';
import { isServerVariable, namesServer, SERVER_ENDING } from '../config/model-server.js';
import { type Agent, invalidIn, type Layer } from '../config/profiles.js';
import type { Profile } from '../config/schema.js';
import { surroundingsOf } from '../engine/surroundings.js';
import { without } from '../model/merge.js';
import type { Request } from '../model/request.js';
import { expand } from '../model/variables.js';
import { serversIn } from './given-server.js';

/** A CLI with no key would send its stored login instead. */
const NO_KEY = 'none';
/** These go to the server with the login, not in its place. */
const BESIDE_A_KEY = /_(HEADERS|CLIENT_KEY)$/;

export interface AgentEnv {
  values: Record<string, string>;
  /** Inherited variables that the CLI must not see. */
  hidden: string[];
  /** It talks to another server than its vendor's. */
  isRedirected: boolean;
}

/** The variables of an agent's profiles, with those of `--env` or of a plan on top. */
export function environmentOf(
  agent: Agent,
  adapter: Adapter,
  { options, cwd, first_agent = agent.name }: Pick<Request, 'options' | 'cwd' | 'first_agent'>,
  given: Record<string, string>,
): AgentEnv {
  const credentials = (env: NodeJS.ProcessEnv): string[] =>
    adapter.credentials(options, surroundingsOf(cwd, { ...process.env, ...env }));
  const keysIn = (env: NodeJS.ProcessEnv): string[] => [...credentials(env), ...Object.keys(env).filter(isModelKey)];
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
  const hasGiven = Object.keys(given).length > 0;
  const servers = hasGiven ? serversIn(given, agent.builtIn, adapter, credentials({ ...values, ...given })) : [];
  if (isRedirected && first_agent !== agent.name) {
    // It keeps to the server and the key of its profile.
    Object.assign(values, without(given, [...keysIn(given), ...servers]));
  } else {
    const usualArgs = agent.layers.flatMap(({ profile }) => profile.arg ?? []);
    const isOther = (name: string): boolean => {
      const [before, now] = [values[name] ?? process.env[name], given[name]];
      return now !== before && ![before, now].every((url) => isVendorsServer(name, url));
    };
    const changesServer =
      servers.some(isOther) || (options.arg ?? []).some((arg) => namesServer(arg) && !usualArgs.includes(arg));
    // In a plan, the caller's own key may be meant for the other tasks.
    const keys = isRedirected && !changesServer ? credentials(values) : [];
    const hasOwnKey = keys.some((name) => values[name]);
    const callersKeys = hasOwnKey ? keys.filter((name) => given[name] === process.env[name]) : [];
    values = { ...without(values, changesServer ? keysIn(values) : []), ...without(given, callersKeys) };
    isRedirected ||= changesServer;
  }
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
  return (
    Object.keys(env).some((name) => adapter.endpointVariables.includes(name) || isServerVariable(name)) ||
    [...command.slice(1), ...arg, ...Object.values(env)].some(namesServer)
  );
}

function dummyKey({ meteredKeys }: Adapter, values: Record<string, string>, keys: string[]): Record<string, string> {
  if (keys.some((name) => values[name] && !BESIDE_A_KEY.test(name))) return {};
  // The last word is the narrowest: GOOGLE_GEMINI_BASE_URL goes with GEMINI_API_KEY.
  const vendors = Object.keys(values)
    .filter((name) => SERVER_ENDING.test(name))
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
