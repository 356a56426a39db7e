import type { Adapter } from '../adapter.js';
import { modeSwitch } from '../own-switch.js';
import { invokeClaude, PERMISSION_MODES } from './command.js';
import { grantsOf, isHarmless } from './tools.js';

export const claude: Adapter = {
  name: 'claude',
  executable: 'claude',
  testedVersion: '2.1.358',
  install: 'npm install -g @anthropic-ai/claude-code',
  login: 'Run `claude auth login`, or set a valid ANTHROPIC_API_KEY',
  credentials: [
    'ANTHROPIC_API_KEY',
    'ANTHROPIC_AUTH_TOKEN',
    'ANTHROPIC_AWS_API_KEY',
    'ANTHROPIC_FOUNDRY_API_KEY',
    'ANTHROPIC_FOUNDRY_AUTH_TOKEN',
    'AWS_BEARER_TOKEN_BEDROCK',
    'CLAUDE_CODE_OAUTH_TOKEN',
    'CLAUDE_CODE_OAUTH_REFRESH_TOKEN',
  ],
  sessionVariables:
    /^(CLAUDECODE|CLAUDE_(PID|EFFORT|SESSION_ID|PROJECT_DIR|ENV_FILE|PLUGIN_(ROOT|DATA))|CLAUDE_CODE_(ENTRYPOINT|EXECPATH|SSE_PORT|(SESSION|CHILD|MESSAGING|STARTER|PERSONS)_\w+))$/,
  wideningArgs:
    /^--((allow-)?dangerously-skip-permissions|permission-(mode|prompt-tool)|allowed-?tools|tools|add-dir|(managed-)?settings|setting-sources|mcp-config|plugin-(dir|url))(=|$)/i,
  unsupported: { sandbox: 'Use --access or --permission-mode' },
  ownSwitch: (options) => modeSwitch(options, 'permission_mode', PERMISSION_MODES),
  writingGrant: (options) => grantsOf(options).find((rule) => !isHarmless(rule)),
  invoke: invokeClaude,
  // Without the space, "/clear the cache" would run /clear and report success.
  promptPrefix: (start) => (start.startsWith('/') ? ' ' : ''),
};
