import { join } from 'node:path';
import type { Adapter, Surroundings } from '../adapter.js';
import { flagPattern, isImage, namedTools, spaceBeforeSlash } from '../arguments.js';
import { isHarmless } from '../messages/tools.js';
import { modeSwitch } from '../own-switch.js';
import { checkEffort } from '../refusals.js';
import { refuseStoredKey } from '../stored-key.js';
import { invokeClaude, PERMISSION_MODES } from './command.js';
import { accountFile, configFolder } from './settings.js';
import { TOOLS } from './tools.js';

/** In the order in which the CLI prefers them. */
const METERED_KEYS = ['ANTHROPIC_AUTH_TOKEN', 'ANTHROPIC_API_KEY'];
const CLOUD_SWITCHES = ['BEDROCK', 'MANTLE', 'VERTEX', 'FOUNDRY', 'ANTHROPIC_AWS', 'ANTHROPIC_GOOGLE_CLOUD'].map(
  (cloud) => `CLAUDE_CODE_USE_${cloud}`,
);
const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max', 'ultracode'];
const STORED_KEY = 'a key in its config';

export const adapter: Adapter = {
  executable: 'claude',
  testedVersion: '2.1.361',
  install: 'npm install -g @anthropic-ai/claude-code',
  login: 'Run `claude auth login`, or set a valid ANTHROPIC_API_KEY',
  credentials: () => [
    ...METERED_KEYS,
    ...CLOUD_SWITCHES,
    ...['ANTHROPIC_CUSTOM_HEADERS', 'ANTHROPIC_IDENTITY_TOKEN', 'CLAUDE_CODE_CLIENT_KEY'],
    ...['ANTHROPIC_AWS_API_KEY', 'ANTHROPIC_FOUNDRY_API_KEY', 'ANTHROPIC_FOUNDRY_AUTH_TOKEN'],
    ...['AWS_BEARER_TOKEN_BEDROCK', 'CLAUDE_CODE_OAUTH_TOKEN', 'CLAUDE_CODE_OAUTH_REFRESH_TOKEN'],
  ],
  meteredKeys: METERED_KEYS,
  endpointVariables: ['ANTHROPIC_BASE_URL'],
  credentialSource,
  models: { aliases: ['fable', 'opus', 'sonnet', 'haiku'] },
  wideningArgs: flagPattern(
    'w',
    `dangerously-* allow-dangerously-* permission-mode permission-prompt-tool allowed-tools tools add-dir agents
    settings managed-settings* setting-sources mcp-config plugin-* chrome worktree debug-file file
    bg background cloud environment teleport remote-control desktop`,
  ),
  unsupported: { sandbox: 'Use --access or --permission-mode' },
  capsTurns: true,
  ownSwitch: (options) => modeSwitch(options, 'permission_mode', PERMISSION_MODES),
  writingGrant: (options) => namedTools(options).find((rule) => !isHarmless(rule, TOOLS)),
  attaches: isImage,
  check(request, surroundings) {
    checkEffort(request, EFFORTS);
    if (!request.options.no_api_key || request.is_redirected) return;
    const hasOther = [...CLOUD_SWITCHES, 'CLAUDE_CODE_OAUTH_TOKEN'].some((name) => surroundings.env[name]);
    if (!hasOther && storedLogin(surroundings) === STORED_KEY) refuseStoredKey(request, accountFile(surroundings));
  },
  invoke: invokeClaude,
  promptPrefix: spaceBeforeSlash,
};

function credentialSource(surroundings: Surroundings): string | undefined {
  const variables = [...CLOUD_SWITCHES, ...METERED_KEYS, 'CLAUDE_CODE_OAUTH_TOKEN'];
  return variables.find((name) => surroundings.env[name]) ?? storedLogin(surroundings);
}

function storedLogin(surroundings: Surroundings): string | undefined {
  const { read } = surroundings;
  if (read(join(configFolder(surroundings), '.credentials.json'))?.includes('"claudeAiOauth"')) return 'login';
  const account = read(accountFile(surroundings)) ?? '';
  // A login to the Console leaves a metered key.
  if (/"primaryApiKey":\s*"[^"]/.test(account)) return STORED_KEY;
  // On macOS the login is in the keychain, and only the account is in a file.
  return account.includes('"oauthAccount"') ? 'login' : undefined;
}
