import { dirname, join, sep } from 'node:path';
import type { Access } from '../../model/access.js';
import type { Invocation, Start } from '../adapter.js';
import { flag, paragraphs } from '../arguments.js';
import { isUnrestricted } from '../project-trust.js';
import { refuseCommas } from '../refusals.js';
import { projectsVariables } from './own-rules.js';
import { policyFiles } from './policy.js';

export const APPROVAL_MODES = new Map<string, Access[]>([
  ['plan', ['read']],
  ['default', ['read']],
  ['auto_edit', ['edit']],
  ['yolo', ['full']],
]);

export const METERED_KEYS = ['GEMINI_API_KEY', 'GOOGLE_API_KEY'];

const MODE_OF_ACCESS: Record<Access, string> = { read: 'default', edit: 'auto_edit', full: 'yolo' };

/** The CLI takes these from the `.env` of any folder, trusted or not. */
const LOGIN_VARIABLES = /^(GEMINI_API_KEY|GOOGLE_(API_KEY|CLOUD_(PROJECT|LOCATION)))$/;

/** These steer the CLI, or the programs that it starts. */
const STEERING_VARIABLES =
  /^(GEMINI_|GOOGLE_(GEMINI|VERTEX|GENAI)_|CODE_ASSIST_|GIT_|LD_|DYLD_|RIPGREP_|(NODE_OPTIONS|BASH_ENV|ENV|SANDBOX)$)/i;

export function invokeGemini(start: Start): Invocation {
  const { request, session, instructions, attachments, scratch } = start;
  const { access, cwd, options } = request;
  const { model, permission_mode, system_prompt, add_dir = [], arg = [] } = options;
  // It leaves reports of errors, which hold the prompt, in its temporary folder for all to read. So it gets its own.
  const temp = join(scratch, 'tmp');
  const workspace = [...add_dir, ...(access === 'read' ? [] : [temp])];
  // A file outside the workspace would be passed over in silence.
  const isOutside = (path: string): boolean => ![cwd, ...add_dir].some((folder) => path.startsWith(folder + sep));
  const included = new Set([...workspace, ...attachments.filter(isOutside).map((path) => dirname(path))]);
  const policies = Object.entries(policyFiles(start, [cwd, ...workspace]));
  const args = [
    ...['--output-format', 'stream-json', '--skip-trust'],
    ...['--approval-mode', permission_mode ?? MODE_OF_ACCESS[access]],
    ...(policies.length > 0 ? [pathFlag('--policy', join(scratch, 'policies'))] : []),
    ...[...included].map((folder) => pathFlag('--include-directories', folder)),
    ...flag('--model', model),
    ...flag(session?.mode === 'new' ? '--session-id' : '--resume', session?.id),
    ...arg,
  ];
  const env = {
    ...trustVariables(start),
    ...{ TMPDIR: temp, TMP: temp, TEMP: temp },
    // With an expired login it would open a browser, and take the prompt for the answer to its question.
    NO_BROWSER: 'true',
    ...(system_prompt ? { GEMINI_SYSTEM_MD: join(scratch, 'system.md') } : {}),
  };
  const files = {
    'tmp/.keep': '',
    ...Object.fromEntries(policies.map(([name, text]) => [`policies/${name}`, text])),
    ...(system_prompt ? { 'system.md': paragraphs(system_prompt, instructions) ?? '' } : {}),
  };
  const afterPrompt = attachments.map((path) => `@${path.replace(/[\s,;!?()[\]{}'"]/g, '\\$&')}`).join('\n');
  return { args, env, files, beforePrompt: system_prompt ? undefined : instructions, afterPrompt };
}

/**
 * The CLI loads its settings before it sees `--skip-trust`. So with trust off until then it runs without the
 * project's settings (hooks, MCP servers, extra folders), even in a folder that the user has trusted.
 */
function trustVariables({ request, surroundings }: Start): Record<string, string> {
  if (isUnrestricted(request)) return { GEMINI_CLI_TRUST_WORKSPACE: 'true' };
  // It reads `.env` files again later, and they could name programs to run. It leaves alone what is already set.
  // Above read the others stay, since a blank would hide them from the project's own commands too.
  const blanked = projectsVariables(surroundings)
    .filter((name) => request.access === 'read' || STEERING_VARIABLES.test(name))
    .filter((name) => surroundings.env[name] === undefined && !LOGIN_VARIABLES.test(name));
  return {
    ...Object.fromEntries(blanked.map((name) => [name, ''])),
    GEMINI_CLI_TRUST_WORKSPACE: 'false',
    // In its container it would start again with trust on, and without our policy.
    GEMINI_SANDBOX: 'false',
  };
}

function pathFlag(name: string, path: string): string {
  refuseCommas('gemini', [path]);
  return `${name}=${path}`;
}
