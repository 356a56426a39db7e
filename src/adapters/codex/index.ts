import { join } from 'node:path';
import { SubagentError } from '../../model/error.js';
import { UUID } from '../../model/id.js';
import type { Request } from '../../model/request.js';
import type { Adapter, Surroundings } from '../adapter.js';
import { isImage } from '../arguments.js';
import { listOf, objectOf, parseObject, textOf } from '../json.js';
import { modeSwitch } from '../own-switch.js';
import { refuseCommas } from '../refusals.js';
import { refuseStoredKey } from '../stored-key.js';
import { invokeCodex, SANDBOX_MODES } from './command.js';

const WIDENING_FLAGS =
  /-[sCo]|--(sandbox|cd|add-dir|worktree|output-last-message|cloud|remote|yolo|full-auto|approve-for-me|trust|dangerously-[\w-]+)(=|$)/;

/** Of `-c`. Hooks, MCP servers and the notifier run outside the sandbox. */
const WIDENING_KEYS =
  /(sandbox_mode|sandbox_workspace_write(?!\.network_access)|approval_policy|(default_)?permissions|projects|hooks|notify|mcp_servers(?!\.[\w-]+\.enabled=false$))\s*[.=]/;

export const adapter: Adapter = {
  executable: 'codex',
  testedVersion: '0.182.0',
  install: 'npm install -g @openai/codex',
  login: 'Run `codex login`, or set a valid CODEX_API_KEY (it does not send OPENAI_API_KEY)',
  credentials: () => ['CODEX_API_KEY', 'CODEX_ACCESS_TOKEN', 'OPENAI_API_KEY', 'AZURE_OPENAI_API_KEY'],
  meteredKeys: ['CODEX_API_KEY', 'OPENAI_API_KEY'],
  endpointVariables: ['OPENAI_BASE_URL'],
  credentialSource,
  models: { aliases: [], list: { args: ['debug', 'models'], parse: parseModels } },
  wideningArgs: new RegExp(`^(${WIDENING_FLAGS.source}|(-c=?|--config=)?\\s*${WIDENING_KEYS.source})`),
  unsupported: {
    fallback_model: 'Use --fallback with another agent or profile',
    own_agent: 'Use --persona',
    session_id: 'Leave it out: the reply has the session_id that the CLI chose',
    tools: 'Use --access',
    allowed_tools: 'Leave it out: under edit, every command may run inside the sandbox',
    permission_mode: 'Use --access or --sandbox',
  },
  capsTurns: false,
  runsCommands: true,
  ownSwitch: (options) => modeSwitch(options, 'sandbox', SANDBOX_MODES),
  writingGrant: () => undefined,
  attaches: isImage,
  check,
  invoke: invokeCodex,
  promptPrefix: () => '',
};

function ownFile(name: string, { env, home }: Surroundings): string {
  return join(env.CODEX_HOME ?? join(home, '.codex'), name);
}

function credentialSource(surroundings: Surroundings): string | undefined {
  const { env, exists, read } = surroundings;
  const config = read(ownFile('config.toml', surroundings)) ?? '';
  const provider = /^model_provider *= *["']([\w-]+)/m.exec(config)?.[1];
  const ownKey = new RegExp(`^\\[model_providers\\.${provider}\\](?:(?!^\\[).)*?^env_key *= *["'](\\w+)`, 'ms').exec(
    config,
  )?.[1];
  if (ownKey) return env[ownKey] ? ownKey : undefined;
  const variable = ['CODEX_API_KEY', 'CODEX_ACCESS_TOKEN'].find((name) => env[name]);
  return variable ?? (exists(ownFile('auth.json', surroundings)) ? 'login' : undefined);
}

function check(request: Request, surroundings: Surroundings): void {
  refuseSessionName(request);
  refuseCommas('codex', request.options.files?.filter(isImage));
  if (!request.options.no_api_key || request.is_redirected) return;
  const file = ownFile('auth.json', surroundings);
  const { OPENAI_API_KEY, tokens } = parseObject(surroundings.read(file) ?? '');
  refuseStoredKey(request, OPENAI_API_KEY && !tokens ? file : undefined);
}

/** `resume` with anything but a UUID starts a new thread, and says nothing. */
function refuseSessionName({ options }: Request): void {
  if (options.resume === undefined || UUID.test(options.resume)) return;
  throw new SubagentError(
    'invalid_usage',
    `--resume takes a session's UUID, not ${options.resume}`,
    'Use the session_id of a reply',
  );
}

function parseModels(output: string): string[] {
  const models = listOf(parseObject(output).models).map(objectOf);
  return models.flatMap(({ slug, visibility }) => (visibility === 'hide' ? [] : (textOf(slug) ?? [])));
}
