// What each CLI needs of the user's home in order to be logged in, for a task that has a private one.
import { join } from 'node:path';
import type { Request } from '../model/request.js';
import type { Adapter, Surroundings } from './adapter.js';
import { accountFile, configFolder } from './claude/settings.js';
import { LOGIN_FILE as CODEBUDDY_LOGIN } from './codebuddy/login.js';
import { objectOf, parseObject, textOf } from './json.js';
import type { BuiltIn } from './registry.js';

export interface LoginFile {
  /** Its path within a home. */
  name: string;
  source: string;
  /** It holds a token that the CLI renews. The others are settings, which say whose server the login is for. */
  isRenewed: boolean;
}

interface Folder {
  name: string;
  /** The variable that moves it, and the path from there. */
  moved?: [variable: string, rest?: string];
  tokens?: string[];
  settings?: string[];
}

const GH: Folder = { name: '.config/gh', moved: ['GH_CONFIG_DIR'], settings: ['hosts.yml', 'config.yml'] };

/** `variables` are those that steer the CLI, and so go with it into a container. */
const LOGINS: Record<BuiltIn, { folders: Folder[]; variables: RegExp }> = {
  claude: {
    folders: [{ name: '.claude', moved: ['CLAUDE_CONFIG_DIR'], tokens: ['.credentials.json'] }],
    variables: /^(ANTHROPIC|CLAUDE_CODE|CLOUD_ML)_/,
  },
  codex: {
    folders: [{ name: '.codex', moved: ['CODEX_HOME'], tokens: ['auth.json'], settings: ['config.toml'] }],
    variables: /^CODEX_(?!MANAGED|CA_)/,
  },
  opencode: {
    folders: [
      { name: '.local/share/opencode', moved: ['XDG_DATA_HOME', 'opencode'], tokens: ['auth.json'] },
      {
        name: '.config/opencode',
        moved: ['XDG_CONFIG_HOME', 'opencode'],
        settings: ['opencode.json', 'opencode.jsonc'],
      },
    ],
    variables: /^OPENCODE_(?!CONFIG$)/,
  },
  codebuddy: {
    folders: [
      { name: '.local/share', tokens: [CODEBUDDY_LOGIN] },
      { name: 'Library/Application Support', tokens: [CODEBUDDY_LOGIN] },
      { name: '.codebuddy', moved: ['CODEBUDDY_CONFIG_DIR'], settings: ['settings.json', 'models.json'] },
    ],
    variables: /^CODEBUDDY_|^DISABLE_GALILEO$/,
  },
  gemini: {
    folders: [
      {
        name: '.gemini',
        moved: ['GEMINI_CLI_HOME', '.gemini'],
        tokens: ['oauth_creds.json'],
        settings: ['settings.json', 'google_accounts.json', '.env'],
      },
    ],
    variables: /^GEMINI_|^GOOGLE_(CLOUD_(PROJECT|LOCATION)|GENAI_)/,
  },
  qwen: {
    folders: [
      { name: '.qwen', moved: ['QWEN_HOME'], tokens: ['oauth_creds.json'], settings: ['settings.json', '.env'] },
    ],
    variables: /^QWEN_|^OPENAI_MODEL$/,
  },
  copilot: {
    folders: [
      { name: '.copilot', moved: ['COPILOT_HOME'], settings: ['config.json', 'settings.json', 'providers.json'] },
    ],
    variables: /^COPILOT_(?!CACHE_HOME)/,
  },
};

/** Each would lead a program back from a private home to the user's own files. */
export const HOME_VARIABLES: string[] = [
  ...[GH, ...Object.values(LOGINS).flatMap(({ folders }) => folders)].flatMap(({ moved }) => moved?.[0] ?? []),
  ...['XDG_STATE_HOME', 'XDG_CACHE_HOME', 'OPENCODE_CONFIG_DIR', 'GIT_CONFIG_GLOBAL', 'ZDOTDIR'],
];

function loginOf({ cli, custom }: Request): (typeof LOGINS)[BuiltIn] | undefined {
  return custom ? undefined : LOGINS[cli as BuiltIn];
}

export function folderVariables(request: Request): string[] {
  return (loginOf(request)?.folders ?? []).flatMap(({ moved }) => moved?.[0] ?? []);
}

function filesIn({ name, moved, tokens = [], settings = [] }: Folder, { env, home }: Surroundings): LoginFile[] {
  const [variable = '', rest = ''] = moved ?? [];
  const folder = env[variable] ? join(env[variable], rest) : join(home, name);
  return [...tokens, ...settings].map((file) => ({
    name: join(name, file),
    source: join(folder, file),
    isRenewed: tokens.includes(file),
  }));
}

/** The user's files that the agent's home links to, if they are there. */
export function loginFiles(request: Request, user: Surroundings): LoginFile[] {
  return (loginOf(request)?.folders ?? []).flatMap((folder) => filesIn(folder, user));
}

export function githubFiles(user: Surroundings): LoginFile[] {
  const { GH_CONFIG_DIR, XDG_CONFIG_HOME } = user.env;
  return filesIn(GH_CONFIG_DIR || !XDG_CONFIG_HOME ? GH : { ...GH, moved: ['XDG_CONFIG_HOME', 'gh'] }, user);
}

/** Claude Code keeps keys in files that hold much else, so those are handed over as variables. */
export function storedVariables(request: Request, adapter: Adapter, user: Surroundings): Record<string, string> {
  if (request.custom || request.cli !== 'claude' || request.is_redirected) return {};
  const { env, read } = user;
  const settings = parseObject(read(join(configFolder(user), 'settings.json')) ?? '');
  const account = parseObject(read(accountFile(user)) ?? '');
  const own = adapter.credentials(request.options, user);
  const key = own.some((name) => env[name]) ? undefined : account.primaryApiKey;
  const stored = Object.entries({ ANTHROPIC_API_KEY: key, ...objectOf(settings.env) });
  const isLogin = (name: string): boolean => LOGINS.claude.variables.test(name) && !request.hidden_env?.includes(name);
  return Object.fromEntries(
    stored.flatMap(([name, value]) => (isLogin(name) && textOf(value) ? [[name, String(value)]] : [])),
  );
}

/** Whether the agent has a use for this variable of the caller's. */
export function usesVariable(request: Request, adapter: Adapter, user: Surroundings): (name: string) => boolean {
  // Settings may name the variable that holds a provider's key.
  const settings = loginFiles(request, user).map(({ source, isRenewed }) => (isRenewed ? '' : user.read(source)));
  const named = [...settings.join().matchAll(/(?:env_key\s*=\s*["']|"envKey":\s*"|\{env:)(\w+)/g)].map(
    ([, name]) => name,
  );
  const needed = [...adapter.credentials(request.options, user), ...adapter.endpointVariables, ...named];
  const isOnAws = ['BEDROCK', 'MANTLE', 'ANTHROPIC_AWS'].some((cloud) => user.env[`CLAUDE_CODE_USE_${cloud}`]);
  return (name) =>
    needed.includes(name) ||
    (request.cli === 'claude' && isOnAws && name.startsWith('AWS_')) ||
    /^DISABLE_(TELEMETRY|AUTOUPDATER)$/.test(name) ||
    loginOf(request)?.variables.test(name) === true;
}
