import type { Adapter } from '../adapter.js';
import { modeSwitch } from '../own-switch.js';
import { invokeCodex, SANDBOX_MODES } from './command.js';

export const codex: Adapter = {
  name: 'codex',
  executable: 'codex',
  testedVersion: '0.177.4',
  install: 'npm install -g @openai/codex',
  login: 'Run `codex login`, or set a valid CODEX_API_KEY (it does not send OPENAI_API_KEY)',
  credentials: ['CODEX_API_KEY', 'CODEX_ACCESS_TOKEN', 'OPENAI_API_KEY', 'AZURE_OPENAI_API_KEY'],
  sessionVariables: /^CODEX_(THREAD_ID|SESSION_ID|CI|VERSION|TOOL_CALL_ID|SANDBOX(_NETWORK_DISABLED)?)$/,
  wideningArgs:
    /^(-[sC]|--(sandbox|cd|add-dir|yolo|full-auto|approve-for-me|trust|dangerously-[\w-]+)(=|$)|(-c=?|--config=)?\s*(sandbox_mode|sandbox_workspace_write(?!\.network_access)|approval_policy|default_permissions|projects)\b)/,
  unsupported: {
    max_turns: 'Use --timeout',
    allowed_tools: 'Leave it out: under edit, every command may run inside the sandbox',
    permission_mode: 'Use --access or --sandbox',
  },
  ownSwitch: (options) => modeSwitch(options, 'sandbox', SANDBOX_MODES),
  writingGrant: () => undefined,
  invoke: invokeCodex,
  promptPrefix: () => '',
};
