import { join } from 'node:path';
import type { Access } from '../../model/access.js';
import { wantsBypass } from '../../model/access.js';
import type { Invocation, Start } from '../adapter.js';
import { chainParts, flag, paragraphs, splitRules, toolOf } from '../arguments.js';
import { modelArgs, sessionArgs } from '../messages/flags.js';
import { escapeMentions } from '../messages/mentions.js';
import { chosenTools, isMcpTool } from '../messages/tools.js';
import { pointToInstructions } from '../project-notes.js';
import { distrustsProject } from '../project-trust.js';
import { configFolder, readOwnSettings } from './settings.js';
import { TOOLS } from './tools.js';

export const PERMISSION_MODES = new Map<string, Access[]>([
  ['plan', ['read']],
  ['default', ['edit', 'read']],
  ['manual', ['edit', 'read']],
  ['dontAsk', ['edit', 'read']],
  ['acceptEdits', ['edit']],
  ['auto', ['full']],
  ['bypassPermissions', ['full']],
]);

/** These need no permission, yet act outside the task: in other sessions, in another checkout, or later. */
const ESCAPING_TOOLS = [
  'SendMessage',
  'EnterWorktree',
  'Agent(isolation:worktree)',
  'Agent(isolation:remote)',
  'Workflow',
  'CronCreate',
  'ScheduleWakeup',
  'RemoteTrigger',
];

/** Longer texts, and those with a line break, which a `.cmd` shim cannot pass, go in a file. */
const FITS_AN_ARGUMENT = /^[^\n]{1,2000}$/;

export function invokeClaude(start: Start): Invocation {
  const { request, session, instructions, attachments, scratch, surroundings } = start;
  const { effort, system_prompt, add_dir = [], arg = [] } = request.options;
  const notes = ['CLAUDE.md', '.claude/CLAUDE.md', 'AGENTS.md'];
  const appended = paragraphs(
    instructions,
    distrustsProject(request) ? pointToInstructions(notes, surroundings) : undefined,
  );
  const files: Record<string, string> = {};
  const textFlag = (name: string, text: string | undefined): string[] => {
    if (text === undefined || FITS_AN_ARGUMENT.test(text)) return flag(`--${name}`, text);
    files[name] = text;
    return [`--${name}-file`, join(scratch, name)];
  };
  const args = [
    ...['-p', '--output-format', 'stream-json', '--verbose', '--include-partial-messages'],
    ...accessArgs(start),
    ...add_dir.flatMap((folder) => ['--add-dir', folder]),
    ...modelArgs(request.options),
    ...textFlag('system-prompt', system_prompt),
    ...textFlag('append-system-prompt', appended),
    // A session otherwise keeps the system prompt of its first turn.
    ...(session && session.mode !== 'new' && (appended || system_prompt) ? ['--system-prompt-snapshot', 'off'] : []),
    ...(request.options.no_api_key && !request.is_redirected ? withoutStoredKeys(start) : []),
    ...sessionArgs(session),
    ...arg,
  ];
  const afterPrompt = attachments.map((path) => `@"${path}"`).join('\n') || undefined;
  // With background tasks the CLI gives its result first and finishes the work afterwards.
  const env: Record<string, string> = { CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1' };
  // Its settings could otherwise bring back the vendor's key or server. This also keeps the stored login unread.
  if (request.is_redirected) env.CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST = '1';
  // Its memory is in the user's home.
  if (request.access !== 'full') env.CLAUDE_CODE_DISABLE_AUTO_MEMORY = '1';
  // It would attach any file that the prompt names after an @, past its permissions. Images have no other way in.
  if (request.access !== 'full' && attachments.length === 0) env.CLAUDE_CODE_DISABLE_FILE_MENTIONS = '1';
  // The caller's value would outrank --effort.
  if (effort && surroundings.env.CLAUDE_CODE_EFFORT_LEVEL) env.CLAUDE_CODE_EFFORT_LEVEL = effort;
  const escapePrompt = afterPrompt ? (text: string): string => escapeMentions(text, start) : undefined;
  return { args, env, files, afterPrompt, escapePrompt };
}

/** The user's settings can hold a key too. */
function withoutStoredKeys({ request, surroundings }: Start): string[] {
  const hidden = request.hidden_env?.filter((name) => !surroundings.env[name]) ?? [];
  return [
    '--settings',
    JSON.stringify({ apiKeyHelper: '', env: Object.fromEntries(hidden.map((name) => [name, ''])) }),
  ];
}

function accessArgs(start: Start): string[] {
  const { access, options } = start.request;
  const commands = (options.allow_command ?? []).flatMap((command) =>
    [command, `${command} *`, ...chainParts(command)].map((rule) => `Bash(${rule})`),
  );
  const grants = [...splitRules(options.allowed_tools), ...commands];
  const chosen = chosenTools(options) ?? (access === 'read' ? TOOLS.reading : undefined);
  const tools = chosen && [...new Set([...chosen, ...(access === 'full' ? [] : grants.map(toolOf))])];
  return [
    ...modeArgs(start, grants),
    // A repository's settings can run commands: hooks, MCP servers, a key helper.
    ...(distrustsProject(start.request) ? ['--setting-sources', 'user'] : []),
    // --tools limits only the built-in ones.
    ...(tools && !tools.some(isMcpTool) ? ['--strict-mcp-config'] : []),
    ...flag('--tools', tools?.join(',')),
    ...flag('--allowedTools', grants.join(',') || undefined),
  ];
}

function modeArgs(start: Start, grants: string[]): string[] {
  const { access, options } = start.request;
  if (access === 'read') return readArgs(start);
  if (access === 'edit' && (options.access || !options.permission_mode)) return editArgs(start, grants);
  const mode = wantsBypass(options)
    ? ['--dangerously-skip-permissions']
    : ['--permission-mode', options.permission_mode ?? 'bypassPermissions'];
  return [...mode, ...refusing(distrustsProject(start.request) ? readOwnSettings(start.surroundings).refusals : [])];
}

/** Plan mode hands commands to a classifier, so `read` rests on there being no tool that writes. */
function readArgs({ request, surroundings }: Start): string[] {
  return [
    ...['--permission-mode', request.options.permission_mode ?? 'dontAsk'],
    ...refusing(readOwnSettings(surroundings).refusals),
  ];
}

function editArgs({ request: { options }, surroundings }: Start, grants: string[]): string[] {
  const { refusals, hasExtraFolders } = readOwnSettings(surroundings);
  const isShellLeftOut = chosenTools(options)?.includes('Bash') === false;
  // acceptEdits also writes to the settings' extra folders, and runs `rm` and the like. dontAsk does only what rules allow.
  const mode = options.permission_mode ?? (hasExtraFolders || isShellLeftOut ? 'dontAsk' : 'acceptEdits');
  const writable = ['Edit(./**)', ...[surroundings.temp, ...(options.add_dir ?? [])].map(editRule)];
  // The CLI lets its own memory be written without any rule.
  const memory = editRule(join(configFolder(surroundings), 'projects'));
  // Only these rules allow anything. That drops the settings' refusals too, so they are given again.
  const policy = { allowManagedPermissionRulesOnly: true, permissions: { allow: [...writable, ...grants] } };
  return [
    ...['--permission-mode', mode, '--managed-settings', JSON.stringify(policy)],
    ...refusing([...ESCAPING_TOOLS.filter((tool) => !grants.includes(tool)), memory, ...refusals]),
  ];
}

/** One argument, so that a rule from a repository cannot pass for a flag. */
function refusing(rules: string[]): string[] {
  return rules.length > 0 ? [`--disallowedTools=${rules.join(',')}`] : [];
}

/** Rules take gitignore patterns, with `//` for the root and `/c/` for a Windows drive. */
function editRule(folder: string): string {
  const posix = /^[A-Za-z]:/.test(folder)
    ? `/${folder[0]?.toLowerCase()}${folder.slice(2).replaceAll('\\', '/')}`
    : folder;
  return `Edit(/${posix.replace(/\/$/, '').replace(/[[\]*?]/g, '\\$&')}/**)`;
}
