import { join } from 'node:path';
import type { Access } from '../../model/access.js';
import { type Invocation, REPORT_FILE, type Start, type Surroundings } from '../adapter.js';
import { flag, namedTools, splitRules, toolOf } from '../arguments.js';
import { isUnrestricted } from '../project-trust.js';
import { commandGate } from './command-gate.js';
import { agentWithPrograms } from './own-agents.js';
import { GITHUB_TOKENS, privateHome, usersHome } from './own-home.js';
import { READING_TOOLS, TOOLS_OF_PERMISSION } from './tools.js';

export const MODES = new Map<string, Access[]>([
  ['plan', ['read']],
  ['interactive', ['edit', 'read', 'full']],
  ['autopilot', ['edit', 'full']],
]);

/** In the order in which the CLI prefers them. */
export const PROVIDER_KEYS = [
  'COPILOT_PROVIDER_BEARER_TOKEN',
  'COPILOT_PROVIDER_API_KEY_COMMAND',
  'COPILOT_PROVIDER_API_KEY',
];
export const CREDENTIALS = [...GITHUB_TOKENS, ...PROVIDER_KEYS, 'COPILOT_PROVIDER_HEADERS'];

/** Each of these would approve calls, or run the programs that a repository names. */
const APPROVING_VARIABLES = [
  ...['COPILOT_ALLOW_ALL', 'COPILOT_ASSISTED_APPROVAL', 'GITHUB_COPILOT_PROMPT_MODE_EXTENSIONS'],
  ...['GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS', 'GITHUB_COPILOT_PROMPT_MODE_WORKSPACE_MCP'],
];

export function invokeCopilot(start: Start): Invocation {
  const { request, session, instructions, attachments, scratch, surroundings } = start;
  const { model, effort, own_agent, permission_mode, add_dir = [], arg = [] } = request.options;
  const access = request.access === 'full' ? unconfined(start) : confined(start);
  const args = [
    ...['--output-format', 'json', '--no-ask-user', '--usage-output-file', join(scratch, REPORT_FILE)],
    ...access.args,
    ...each('--add-dir', add_dir),
    ...each('--attachment', attachments),
    ...flag('--mode', permission_mode),
    ...flag('--model', model),
    ...flag('--reasoning-effort', effort),
    ...flag('--agent', own_agent),
    ...(session ? [`${session.mode === 'new' ? '--session-id' : '--resume'}=${session.id}`] : []),
    ...arg,
  ];
  if (!instructions) return { ...access, args };
  // The variable is a list with commas.
  if (scratch.includes(',')) return { ...access, args, beforePrompt: instructions };
  const folders = [surroundings.env.COPILOT_CUSTOM_INSTRUCTIONS_DIRS, join(scratch, 'instructions')];
  return {
    args,
    env: { ...access.env, COPILOT_CUSTOM_INSTRUCTIONS_DIRS: folders.filter(Boolean).join(',') },
    files: { ...access.files, 'instructions/task.instructions.md': instructions },
    links: access.links,
  };
}

function unconfined(start: Start): Invocation {
  const { request, surroundings } = start;
  const args = ['--allow-all', ...each('--available-tools', splitRules(request.options.tools))];
  if (isUnrestricted(request)) return { args, env: {} };
  const subAgents = agentWithPrograms(request, surroundings) ? ['--excluded-tools=task'] : [];
  return { ...withoutTrust(start), args: [...args, ...subAgents, ...usersServers(surroundings)] };
}

function withoutTrust(start: Start): Omit<Invocation, 'args'> {
  const home = privateHome(start);
  return { ...home, env: { ...home.env, ...Object.fromEntries(APPROVING_VARIABLES.map((name) => [name, 'false'])) } };
}

function usersServers(surroundings: Surroundings): string[] {
  const servers = join(usersHome(surroundings), 'mcp-config.json');
  return surroundings.exists(servers) ? [`--additional-mcp-config=@${servers}`] : [];
}

function confined(start: Start): Invocation {
  const home = withoutTrust(start);
  const grants = splitRules(start.request.options.allowed_tools);
  const { args, files } = start.request.access === 'read' ? reading(start, grants) : editing(start, grants);
  return {
    args: [
      // GitHub's MCP server acts with the user's token, which commands must not get either.
      '--disable-builtin-mcps',
      `--secret-env-vars=${CREDENTIALS.join(',')}`,
      ...each('--allow-tool', [...new Set(grants.map((rule) => (rule === 'web_fetch' ? 'url' : rule)))]),
      ...args,
    ],
    env: home.env,
    files: { ...home.files, ...files },
    links: home.links,
  };
}

type Limits = Pick<Invocation, 'args' | 'files'>;

/** Plan mode lets some commands write, so `read` rests on there being no tool that does. */
function reading({ request: { options } }: Start, grants: string[]): Limits {
  const tools = options.tools ? splitRules(options.tools) : READING_TOOLS;
  return { args: [...offering(tools, grants), ...each('--deny-tool', ['write', 'shell'])] };
}

/** A grant names a kind of permission, which is of no use without the tools that ask for it. */
function offering(tools: string[], grants: string[]): string[] {
  const granted = grants.flatMap((rule) => TOOLS_OF_PERMISSION.get(toolOf(rule)) ?? rule);
  return each('--available-tools', [...new Set([...tools, ...granted])]);
}

function editing(start: Start, grants: string[]): Limits {
  const { scratch, surroundings } = start;
  const { cwd, options } = start.request;
  const { tools, allow_command: commands = [], add_dir = [] } = options;
  const hasOwnRules = grants.some((rule) => toolOf(rule) === 'shell');
  const runsCommands = hasOwnRules || commands.length > 0;
  const guarded = [
    scratch,
    ...[cwd, ...add_dir].flatMap((folder) => [join(folder, '.git'), join(folder, '**', '.git')]),
  ];
  const args = [
    '--allow-tool=write',
    ...each('--deny-tool', ['write(.git)', ...guarded.map((folder) => `write(${join(folder, '**')})`)]),
    ...(runsCommands ? [] : ['--deny-tool=shell']),
    // A sub-agent would start the MCP servers that its definition names, and the model can write a definition.
    ...(namedTools(options).includes('task') ? [] : ['--excluded-tools=task']),
    ...(tools ? offering(splitRules(tools), runsCommands ? [...grants, 'shell'] : grants) : []),
    ...usersServers(surroundings),
  ];
  return { args, files: runsCommands && !grants.includes('shell') ? commandGate(commands, hasOwnRules, start) : {} };
}

/** With `=`, since most of these flags would also take the arguments that follow. */
function each(name: string, values: string[]): string[] {
  return values.map((value) => `${name}=${value}`);
}
