import { join } from 'node:path';
import { SubagentError } from '../../model/error.js';
import type { Request } from '../../model/request.js';
import type { Adapter, Surroundings } from '../adapter.js';
import { flagPattern, isImage, namedTools, spaceBeforeSlash } from '../arguments.js';
import { objectOf } from '../json.js';
import { modeSwitch } from '../own-switch.js';
import { distrustsProject } from '../project-trust.js';
import { refuseCommas } from '../refusals.js';
import { refuseStoredKey } from '../stored-key.js';
import { APPROVAL_MODES, invokeGemini, METERED_KEYS } from './command.js';
import { ownFolder, readSettings } from './own-rules.js';
import { isHarmless } from './tools.js';

export const adapter: Adapter = {
  executable: 'gemini',
  testedVersion: '0.72.0',
  install: 'npm install -g @google/gemini-cli',
  login: 'Run `gemini` in a terminal and sign in (/auth), or set a valid GEMINI_API_KEY',
  credentials: () => [...METERED_KEYS, 'GOOGLE_CLOUD_ACCESS_TOKEN', 'GEMINI_CLI_CUSTOM_HEADERS'],
  meteredKeys: METERED_KEYS,
  endpointVariables: ['GOOGLE_GEMINI_BASE_URL', 'GOOGLE_VERTEX_BASE_URL', 'CODE_ASSIST_ENDPOINT'],
  credentialSource,
  models: {
    aliases: ['auto', 'pro', 'flash', 'flash-lite'],
    list: {
      args: ['--list-models', '--output-format', 'json'],
      parse: (output) => output.match(/(?<="modelId": ")[^"]+/g) ?? [],
    },
  },
  wideningArgs: flagPattern(
    'ysw',
    `yolo sandbox worktree approval-mode policy admin-policy allowed-tools allowed-mcp-server-names
    include-directories acp experimental-acp record-responses`,
  ),
  unsupported: {
    fallback_model: 'Use --fallback with another agent or profile',
    effort: "Choose a model with --model, or set a thinking budget under modelConfigs in Gemini's settings",
    own_agent: 'Use --persona',
    fork_session: 'Continue the session itself, or start a new task',
    sandbox: "Use --access or --permission-mode; for Gemini's container, --access full --arg=--sandbox",
  },
  capsTurns: false,
  ownSwitch: (options) => modeSwitch(options, 'permission_mode', APPROVAL_MODES),
  writingGrant: (options) => namedTools(options).find((rule) => !isHarmless(rule)),
  attaches: (path) => isImage(path) || /\.pdf$/i.test(path),
  check(request, surroundings) {
    refuseCommas('gemini', request.options.add_dir);
    refuseSandbox(request, surroundings);
    if (!request.options.no_api_key || request.is_redirected) return;
    // With this login it takes a key from its .env files or from the keychain.
    const file = join(ownFolder(surroundings), 'settings.json');
    if (surroundings.read(file)?.includes('"gemini-api-key"'))
      refuseStoredKey(request, `the login that ${file} selects`);
  },
  invoke: invokeGemini,
  maxPromptBytes: 8 * 1024 * 1024,
  promptPrefix: spaceBeforeSlash,
};

/** Its sandbox would trust the repository, and to turn it off in silence would leave `full` with no bounds. */
function refuseSandbox(request: Request, surroundings: Surroundings): void {
  if (request.access !== 'full' || !distrustsProject(request)) return;
  const { sandbox } = objectOf(readSettings(ownFolder(surroundings), surroundings).tools);
  const isAsked = request.options.arg?.some((arg) => /^(-s|--sandbox)(=true)?$/.test(arg));
  const choice = surroundings.env.GEMINI_SANDBOX || isAsked || (objectOf(sandbox).enabled ?? sandbox);
  if (!choice || choice === 'false' || choice === '0') return;
  throw new SubagentError(
    'unsupported',
    "gemini would load the repository's settings in its own sandbox, which --repo forbids",
    'Use --access edit, or add --env GEMINI_SANDBOX=false',
  );
}

function credentialSource(surroundings: Surroundings): string | undefined {
  const { env, exists } = surroundings;
  const folder = ownFolder(surroundings);
  const { selectedType } = objectOf(objectOf(readSettings(folder, surroundings).security).auth);
  const login = ['oauth_creds.json', 'google_accounts.json'].some((name) => exists(join(folder, name)));
  const key = selectedType === 'oauth-personal' ? undefined : METERED_KEYS.find((name) => env[name]);
  const isVertex = selectedType === 'vertex-ai' || env.GOOGLE_GENAI_USE_VERTEXAI === 'true';
  return key ?? (isVertex ? 'Google Cloud credentials' : login ? 'login' : undefined);
}
