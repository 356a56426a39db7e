import { join } from 'node:path';
import type { Adapter, Surroundings } from '../adapter.js';
import { flagPattern, isImage, splitRules } from '../arguments.js';
import { isHarmless } from '../messages/tools.js';
import { modeSwitch } from '../own-switch.js';
import { invokeClaude, PERMISSION_MODES } from './command.js';
import { TOOLS } from './tools.js';

/** In the order in which the CLI prefers them. */
const METERED_KEYS = ['ANTHROPIC_AUTH_TOKEN', 'ANTHROPIC_API_KEY'];
const CLOUD_SWITCHES = ['CLAUDE_CODE_USE_BEDROCK', 'CLAUDE_CODE_USE_VERTEX', 'CLAUDE_CODE_USE_FOUNDRY'];

export const adapter: Adapter = {
  executable: 'claude',
  testedVersion: '2.1.358',
  install: 'npm install -g @anthropic-ai/claude-code',
  login: 'Run `claude auth login`, or set a valid ANTHROPIC_API_KEY',
  credentials: () => [
    ...METERED_KEYS,
    ...CLOUD_SWITCHES,
    'ANTHROPIC_CUSTOM_HEADERS',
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
  writingGrant: ({ allowed_tools = [], tools = [] }) =>
    splitRules([...allowed_tools, ...tools]).find((rule) => !isHarmless(rule, TOOLS)),
  attaches: isImage,
  invoke: invokeClaude,
  // Without the space, "/clear the cache" would run /clear and report success.
  promptPrefix: (start) => (start.startsWith('/') ? ' ' : ''),
};

function credentialSource({ env, home, exists, read }: Surroundings): string | undefined {
  const variable = [...CLOUD_SWITCHES, ...METERED_KEYS, 'CLAUDE_CODE_OAUTH_TOKEN'].find((name) => env[name]);
  // On macOS the login is in the keychain, and only the account is in a file.
  const isLoggedIn =
    exists(join(env.CLAUDE_CONFIG_DIR ?? join(home, '.claude'), '.credentials.json')) ||
    read(join(env.CLAUDE_CONFIG_DIR ?? home, '.claude.json'))?.includes('"oauthAccount"');
  return variable ?? (isLoggedIn ? 'login' : undefined);
}
