import { join } from 'node:path';
import type { Access } from '../../model/access.js';
import { SubagentError } from '../../model/error.js';
import type { Request } from '../../model/request.js';
import type { Adapter, Surroundings } from '../adapter.js';
import { flagPattern, isImage, namedTools, spaceBeforeSlash } from '../arguments.js';
import { asText, objectOf, textOf } from '../json.js';
import { isHarmless } from '../messages/tools.js';
import { modeSwitch } from '../own-switch.js';
import { distrustsProject } from '../project-trust.js';
import { checkEffort } from '../refusals.js';
import { fileWithKey, refuseStoredKey } from '../stored-key.js';
import { needsGuard } from './access.js';
import { invokeQwen } from './command.js';
import { machineSettingsFile, ownFolder, SETTINGS_VERSION, settingsItWouldRewrite, userSettings } from './settings.js';
import { TOOLS, withOwnName } from './tools.js';

const APPROVAL_MODES = new Map<string, Access[]>([
  ['plan', ['read']],
  ['default', ['edit', 'read']],
  ['auto-edit', ['edit']],
  ['auto', ['full']],
  ['yolo', ['full']],
]);

const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'];
const OWN_KEYS = ['OPENAI_API_KEY', 'DASHSCOPE_API_KEY', 'QWEN_API_KEY'];

/** Another vendor's key, its auth type, and the variable without which the CLI does not choose that type by itself. */
const OTHER_KEYS = [
  ['GEMINI_API_KEY', 'gemini', 'GEMINI_MODEL'],
  ['GOOGLE_API_KEY', 'vertex-ai', 'GOOGLE_MODEL'],
  ['ANTHROPIC_API_KEY', 'anthropic', 'ANTHROPIC_MODEL'],
] as const;

export const adapter: Adapter = {
  executable: 'qwen',
  testedVersion: '0.35.1',
  install: 'npm install -g @qwen-code/qwen-code',
  login:
    "Run `qwen` and type /auth, or set a valid OPENAI_API_KEY with OPENAI_BASE_URL and OPENAI_MODEL (a project's .env is read only under --access full)",
  credentials: (_, surroundings) => keysInUse(surroundings),
  meteredKeys: [...OWN_KEYS, ...OTHER_KEYS.map(([key]) => key)],
  endpointVariables: ['OPENAI_BASE_URL'],
  credentialSource,
  models: { aliases: [] },
  wideningArgs: flagPattern(
    'yes',
    `yolo approval-mode allowed-tools core-tools include-directories add-dir mcp-config extensions safe-mode bare
    worktree sandbox* acp experimental-acp experimental-lsp input-format input-file
    openai-logging* telemetry-outfile json-file no-safe-mode no-sandbox no-approval-mode no-exclude-tools`,
  ),
  unsupported: { sandbox: 'Use --access or --permission-mode', own_agent: 'Use --persona' },
  capsTurns: true,
  ownSwitch: (options) => modeSwitch(options, 'permission_mode', APPROVAL_MODES),
  writingGrant: (options) => namedTools(options).find((rule) => !isHarmless(withOwnName(rule), TOOLS)),
  attaches: isImage,
  check,
  invoke: invokeQwen,
  maxPromptBytes: 8 * 1024 * 1024,
  promptPrefix: spaceBeforeSlash,
};

function keysInUse(surroundings: Surroundings): string[] {
  const settings = userSettings(surroundings);
  const { selectedType } = objectOf(objectOf(settings.security).auth);
  const ofProviders = asText(settings.modelProviders).match(/(?<="envKey":"|"\$\{?)\w+/g) ?? [];
  const chosen = OTHER_KEYS.filter(([, type, model]) => selectedType === type || surroundings.env[model]);
  return [...ofProviders, ...chosen.map(([key]) => key), ...OWN_KEYS];
}

function credentialSource(surroundings: Surroundings): string | undefined {
  const settings = userSettings(surroundings);
  const variable = keysInUse(surroundings).find((name) => surroundings.env[name] || objectOf(settings.env)[name]);
  if (variable) return variable;
  if (textOf(objectOf(objectOf(settings.security).auth).apiKey)) return 'settings';
  return surroundings.exists(join(ownFolder(surroundings), 'oauth_creds.json')) ? 'login' : undefined;
}

function check(request: Request, surroundings: Surroundings): void {
  const { no_api_key } = request.options;
  // A variable outranks these files, so under a profile the dummy key is enough.
  const keyFiles = [
    ...['settings.json', '.env'].map((name) => join(ownFolder(surroundings), name)),
    join(surroundings.home, '.env'),
  ];
  if (no_api_key && !request.is_redirected) refuseStoredKey(request, fileWithKey(keyFiles, surroundings));
  checkEffort(request, EFFORTS);
  const rewritten = request.access === 'read' && settingsItWouldRewrite(request.cwd, surroundings);
  if (rewritten) {
    const detail = `qwen would rewrite ${rewritten} as it starts, which --access read forbids`;
    const action = `Run \`qwen\` there once, so that the file has "$version": ${SETTINGS_VERSION}; or use another agent`;
    throw new SubagentError('unsupported', detail, action);
  }
  const machineFile = machineSettingsFile(surroundings);
  const isAllowedByRules = request.access === 'full' && distrustsProject(request);
  if (isAllowedByRules && request.options.permission_mode === 'auto') {
    const detail = 'qwen has no --permission-mode auto in a folder that it does not trust, as under --repo';
    throw new SubagentError('unsupported', detail, 'Use --access edit or --access full');
  }
  if (isAllowedByRules && machineFile) {
    const detail = `qwen cannot be kept from the repository's settings, since ${machineFile} takes the place of ours`;
    throw new SubagentError('unsupported', detail, 'Use --access edit, or another agent');
  }
  if (machineFile && needsGuard(request)) {
    const detail = `qwen cannot be held to the granted commands, since ${machineFile} takes the place of our settings`;
    throw new SubagentError('unsupported', detail, 'Grant no command, or use another agent');
  }
}
