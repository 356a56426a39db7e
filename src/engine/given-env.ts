import type { Request } from '../model/request.js';
import { fingerprint } from '../model/text.js';

// The values of --env and of a profile's `env` are never stored. They reach the supervisor inside one variable, so that a NODE_OPTIONS or a
// HOME that is meant for the agent does not act on the supervisor.

/** By `envKeyOf`. */
export type GivenEnv = Record<string, Record<string, string>>;

const CARRIER = 'SUBAGENT_GIVEN_ENV';

export function envKeyOf({ agent, options, env_id, first_agent = agent, is_redirected }: Request): string {
  // An argument may name another server, which gets other keys.
  const server = is_redirected && fingerprint(String(options.arg));
  return [agent, options.persona, env_id, options.no_api_key, first_agent === agent, server].join('/');
}

export function carry(given: GivenEnv): NodeJS.ProcessEnv {
  return { [CARRIER]: JSON.stringify(given) };
}

export function carriedSize(given: GivenEnv): number {
  return Buffer.byteLength(JSON.stringify(given));
}

/** Takes the values out of this process's environment, so that no child inherits the carrier. */
export function unpack(): GivenEnv {
  const given: GivenEnv = JSON.parse(process.env[CARRIER] ?? '{}');
  delete process.env[CARRIER];
  return given;
}
