import { join } from 'node:path';
import type { Adapter, Surroundings } from '../adapter.js';
import { flagPattern, isImage, namedTools } from '../arguments.js';
import { objectOf, parseSettings } from '../json.js';
import { isHarmless } from '../messages/tools.js';
import { modeSwitch } from '../own-switch.js';
import { checkEffort } from '../refusals.js';
import { fileWithKey, refuseStoredKey } from '../stored-key.js';
import { invokeCodebuddy, PERMISSION_MODES } from './command.js';
import { LOGIN_FILE } from './login.js';
import { TOOLS } from './tools.js';

const CREDENTIALS = ['CODEBUDDY_AUTH_TOKEN', 'CODEBUDDY_API_KEY'];
const HEADERS = ['CODEBUDDY_CUSTOM_HEADERS', 'OPENAI_CUSTOM_HEADERS'];
const EFFORTS = ['minimal', 'low', 'medium', 'high', 'xhigh', 'max', 'ultracode'];
const DATA_FOLDERS = ['.local/share', 'Library/Application Support', 'AppData/Local'];

export const adapter: Adapter = {
  executable: 'codebuddy',
  testedVersion: '2.192.0',
  install: 'npm install -g @tencent-ai/codebuddy-code',
  login: 'Run `codebuddy` and type /login, or set a valid CODEBUDDY_API_KEY',
  credentials: (_, surroundings) => [...CREDENTIALS, ...HEADERS, ...keysOfOwnModels(surroundings)],
  meteredKeys: ['CODEBUDDY_API_KEY'],
  endpointVariables: ['CODEBUDDY_BASE_URL'],
  credentialSource,
  models: { aliases: ['default-model', 'fast-model', 'balanced-model', 'primary-model', 'deep-model'] },
  wideningArgs: flagPattern(
    'yw',
    `dangerously-* permission-mode* subagent-permission-mode allowed-tools tools tool-mode add-dir agents
    settings setting-sources mcp-config plugin-dir channels worktree
    serve remote-control acp bg background exec swarm sandbox* teleport`,
  ),
  unsupported: { sandbox: 'Use --access or --permission-mode' },
  capsTurns: true,
  ownSwitch: (options) => modeSwitch(options, 'permission_mode', PERMISSION_MODES),
  writingGrant: (options) => namedTools(options).find((rule) => !isHarmless(rule, TOOLS)),
  attaches: isImage,
  invoke: invokeCodebuddy,
  check(request, surroundings) {
    checkEffort(request, EFFORTS);
    // Its settings outrank the environment.
    if (request.is_redirected || request.options.no_api_key)
      refuseStoredKey(request, fileWithKey([ownFile('settings.json', surroundings)], surroundings));
  },
  // "/name" would run the repository's command of that name, and its shell lines, unchecked. A space is trimmed.
  promptPrefix: (start) => (/^\s*(\/|$)/.test(start) ? 'Task:\n' : ''),
};

function ownFile(name: string, { env, home }: Surroundings): string {
  return join(env.CODEBUDDY_CONFIG_DIR ?? join(home, '.codebuddy'), name);
}

/** The user's own models name the variables that hold their keys. */
function keysOfOwnModels(surroundings: Surroundings): string[] {
  return surroundings.read(ownFile('models.json', surroundings))?.match(/(?<=\$\{)\w+/g) ?? [];
}

function credentialSource(surroundings: Surroundings): string | undefined {
  const settings = parseSettings(surroundings.read(ownFile('settings.json', surroundings)));
  const variable = CREDENTIALS.find((name) => surroundings.env[name] || objectOf(settings.env)[name]);
  const isLoggedIn = DATA_FOLDERS.some((folder) => surroundings.exists(join(surroundings.home, folder, LOGIN_FILE)));
  return variable ?? (settings.apiKeyHelper ? 'apiKeyHelper' : isLoggedIn ? 'login' : undefined);
}
