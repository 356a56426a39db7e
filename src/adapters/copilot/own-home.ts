import { join } from 'node:path';
import type { Invocation, Start, Surroundings } from '../adapter.js';
import { type Json, objectOf, parseSettings, textOf } from '../json.js';

/** In the order in which the CLI prefers them. */
export const GITHUB_TOKENS = ['COPILOT_GITHUB_TOKEN', 'GH_TOKEN', 'GITHUB_TOKEN'];

/** The folder within `scratch`. */
export const PRIVATE_HOME = 'home';

const ACCOUNT_KEYS = ['lastLoggedInUser', 'loggedInUsers', 'last_logged_in_user', 'logged_in_users'];
const HARMLESS_SETTINGS = [
  ...['model', 'effortLevel', 'contextTier', 'autoTier', 'continueOnAutoMode', 'autoUpdate', 'includeCoAuthoredBy'],
  ...['allowedUrls', 'deniedUrls', 'respectGitignore', 'disabledMcpServers', 'disabledSkills', 'customAgents'],
  'proxyKerberosServicePrincipal',
];
const HARMLESS_FOLDERS = ['agents', 'instructions', 'skills', 'mcp-oauth-config'];

export function usersHome({ env, home }: Surroundings): string {
  return env.COPILOT_HOME || join(home, '.copilot');
}

/** Names the user's own model providers, with their keys. */
export function providersFile(surroundings: Surroundings): string {
  return surroundings.env.COPILOT_PROVIDERS_CONFIG || join(usersHome(surroundings), 'providers.json');
}

export function readOwnFile(name: string, surroundings: Surroundings): Json {
  return parseSettings(surroundings.read(join(usersHome(surroundings), name)));
}

/**
 * The user's home for the CLI holds saved approvals, and the trusted folders whose hooks and MCP servers run.
 * No flag turns those off, so it gets a home with only the login, the providers, the sessions and harmless settings.
 */
export function privateHome({ scratch, surroundings }: Start): Required<Pick<Invocation, 'env' | 'files' | 'links'>> {
  const { env, exists, read } = surroundings;
  const own = usersHome(surroundings);
  const config = readOwnFile('config.json', surroundings);
  const settings = { ...config, ...readOwnFile('settings.json', surroundings) };
  const folders = ['session-state', ...HARMLESS_FOLDERS.filter((name) => exists(join(own, name)))];
  const instructions = read(join(own, 'copilot-instructions.md'));
  const providers = providersFile(surroundings);
  // Once named, the file would outrank this variable.
  const usesProviders = !env.COPILOT_PROVIDER_BASE_URL && exists(providers);
  // These two may be secret, so they go in no file.
  const token = GITHUB_TOKENS.some((name) => env[name]) ? undefined : storedToken(config);
  const proxy = env.HTTPS_PROXY || env.https_proxy ? undefined : textOf(settings.proxyUrl);
  return {
    env: {
      COPILOT_HOME: join(scratch, PRIVATE_HOME),
      ...(usesProviders ? { COPILOT_PROVIDERS_CONFIG: providers } : {}),
      ...(token ? { COPILOT_GITHUB_TOKEN: token } : {}),
      ...(proxy ? { HTTPS_PROXY: proxy } : {}),
    },
    files: {
      [`${PRIVATE_HOME}/config.json`]: picked(config, ACCOUNT_KEYS),
      [`${PRIVATE_HOME}/settings.json`]: picked(settings, HARMLESS_SETTINGS),
      ...(instructions ? { [`${PRIVATE_HOME}/copilot-instructions.md`]: instructions } : {}),
    },
    links: Object.fromEntries(folders.map((name) => [`${PRIVATE_HOME}/${name}`, join(own, name)])),
  };
}

/** Where there is no keychain, the login's token is in the file itself. */
function storedToken(config: Json): string | undefined {
  const { host, login } = objectOf(config.lastLoggedInUser ?? config.last_logged_in_user);
  return [config.authTokens, config.copilotTokens, config.copilot_tokens]
    .map((tokens) => objectOf(tokens)[`${textOf(host)}:${textOf(login)}`])
    .map((entry) => textOf(entry) ?? textOf(objectOf(entry).token))
    .find(Boolean);
}

function picked(from: Json, keys: string[]): string {
  return JSON.stringify(Object.fromEntries(keys.map((key) => [key, from[key]])));
}
