import type { Adapter, Surroundings } from '../adapter.js';
import { flagPattern, isImage, namedTools } from '../arguments.js';
import { modeSwitch } from '../own-switch.js';
import { fileWithKey, refuseStoredKey } from '../stored-key.js';
import { CREDENTIALS, invokeCopilot, MODES, PROVIDER_KEYS } from './command.js';
import { refuseAgentWithServers } from './own-agents.js';
import { GITHUB_TOKENS, providersFile, readOwnFile } from './own-home.js';
import { isHarmless } from './tools.js';

export const adapter: Adapter = {
  executable: 'copilot',
  testedVersion: '1.0.102',
  install: 'npm install -g @github/copilot',
  login: 'Run `copilot login`, or set a valid COPILOT_GITHUB_TOKEN (for another provider, COPILOT_PROVIDER_API_KEY)',
  credentials: () => [...CREDENTIALS, 'COPILOT_PROVIDERS_CONFIG'],
  meteredKeys: PROVIDER_KEYS,
  endpointVariables: ['COPILOT_PROVIDER_BASE_URL'],
  credentialSource,
  models: { aliases: ['auto'] },
  wideningArgs: flagPattern(
    'Cw',
    `allow-* yolo trust-folder add-dir config-dir worktree available-tools assisted-approval agent bash-env
    plugin-dir additional-mcp-config mcp-github-auth enable-*mcp* add-*mcp* enable-memory extension-sdk-path
    share* log-dir usage-output-file remote* connect cloud acp ahp* environment-host server headless`,
  ),
  unsupported: {
    fallback_model: 'Use --fallback with another agent or profile',
    system_prompt: 'Use --append-system-prompt or --persona',
    fork_session: 'Continue the session itself, or start a new task',
    sandbox: 'Use --access',
  },
  capsTurns: false,
  needsSessionId: true,
  ownSwitch: (options) => modeSwitch(options, 'permission_mode', MODES),
  writingGrant: (options) => namedTools(options).find((rule) => !isHarmless(rule)),
  attaches: isImage,
  check(request, surroundings) {
    refuseAgentWithServers(request, surroundings);
    if (!request.options.no_api_key || request.is_redirected) return;
    refuseStoredKey(request, fileWithKey([providersFile(surroundings)], surroundings));
  },
  invoke: invokeCopilot,
  promptPrefix: () => '',
};

function credentialSource(surroundings: Surroundings): string | undefined {
  const { env } = surroundings;
  const isSet = (name: string): boolean => Boolean(env[name]);
  // A local provider needs no key.
  if (env.COPILOT_PROVIDER_BASE_URL) return PROVIDER_KEYS.find(isSet) ?? 'COPILOT_PROVIDER_BASE_URL';
  const config = readOwnFile('config.json', surroundings);
  return GITHUB_TOKENS.find(isSet) ?? ((config.lastLoggedInUser ?? config.last_logged_in_user) ? 'login' : undefined);
}
