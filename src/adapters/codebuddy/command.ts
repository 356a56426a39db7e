import { join, relative, resolve } from 'node:path';
import type { Access } from '../../model/access.js';
import type { Invocation, Start, Surroundings } from '../adapter.js';
import { flag, paragraphs, toolOf } from '../arguments.js';
import { parseSettings } from '../json.js';
import { modelArgs, sessionArgs } from '../messages/flags.js';
import { grantsOf, programGrants, writableFolders } from '../messages/grants.js';
import { guardHook } from '../messages/guard.js';
import { appendInstructions } from '../messages/instructions.js';
import { escapeMentions } from '../messages/mentions.js';
import { refusalsIn } from '../messages/settings.js';
import { chosenTools, isMcpTool } from '../messages/tools.js';
import { pointToInstructions } from '../project-notes.js';
import { isUnrestricted } from '../project-trust.js';
import { TOOLS } from './tools.js';

export const PERMISSION_MODES = new Map<string, Access[]>([
  ['plan', ['read']],
  ['default', ['edit', 'read']],
  ['dontAsk', ['edit', 'read']],
  ['acceptEdits', ['edit']],
  ['auto', ['full']],
  ['bypassPermissions', ['full']],
]);

/** Under `read` too, since three calls to a tool that is missing end the run, while a denial does not. */
const USUAL_TOOLS = [...TOOLS.reading, 'Write', 'Edit', 'NotebookEdit', 'Bash'];
const PROTECTED_NAMES = ['.git', '.codebuddy', '.mcp.json'];
const NOTES = ['CODEBUDDY.md', '.codebuddy/CODEBUDDY.md', 'AGENTS.md'];
const [SETTINGS_FILE, SYSTEM_PROMPT_FILE] = ['settings.json', 'system-prompt'];

/** The user's settings could let the hooks in the project's agent definitions run. */
const NO_AGENT_HOOKS = { allowUntrustedFrontmatterHooks: false };

export function invokeCodebuddy(start: Start): Invocation {
  const { request, session, instructions, attachments, scratch, surroundings } = start;
  const { system_prompt, add_dir = [], arg = [] } = request.options;
  const access = request.access === 'full' ? unconfined(start) : confined(start);
  const notes = isUnrestricted(request) ? undefined : pointToInstructions(NOTES, surroundings);
  const appended = appendInstructions(paragraphs(instructions, notes), request.cwd);
  return {
    args: [
      ...access.args,
      ...(add_dir.length > 0 ? ['--add-dir', ...add_dir] : []),
      ...modelArgs(request.options),
      ...flag('--system-prompt-file', system_prompt && join(scratch, SYSTEM_PROMPT_FILE)),
      ...appended.args,
      ...sessionArgs(session),
      ...['-p', '--output-format', 'stream-json', '--include-partial-messages'],
      ...arg,
    ],
    env: { CODEBUDDY_CODE_DISABLE_BACKGROUND_TASKS: '1', ...access.env },
    files: { ...access.files, ...(system_prompt && { [SYSTEM_PROMPT_FILE]: system_prompt }) },
    beforePrompt: appended.beforePrompt,
    escapePrompt: (text) => escapeMentions(text, start),
    afterPrompt:
      attachments.map((path) => mention(relative(request.cwd, resolve(request.cwd, path)))).join('\n') || undefined,
  };
}

/** `@` attaches a file, but has no way to quote its name. */
function mention(path: string): string {
  return /\s/.test(path) ? `Read this image first: ${JSON.stringify(path)}` : `@${path}`;
}

function unconfined(start: Start): Invocation {
  const { request, surroundings } = start;
  const { permission_mode = 'bypassPermissions' } = request.options;
  const allow = grantsOf(request, TOOLS);
  const args = [
    ...['--permission-mode', permission_mode],
    ...flag('--tools', chosenTools(request.options)?.join(',')),
    ...(allow.length > 0 ? ['--allowedTools', ...allow] : []),
  ];
  if (isUnrestricted(request)) return { args, env: {} };
  // It loads the project's skills regardless, and one runs its shell lines as it is opened.
  const hasSkills = surroundings.projectFolders.some((folder) =>
    ['skills', 'commands'].some((name) => surroundings.exists(join(folder, '.codebuddy', name))),
  );
  const deny = [...projectRefusals(surroundings), ...(hasSkills ? ['Skill', 'SlashCommand'] : [])];
  const settings = { permissions: { deny }, ...NO_AGENT_HOOKS };
  return {
    args: [...args, ...withoutProjectSettings(start, true)],
    env: {},
    files: { [SETTINGS_FILE]: JSON.stringify(settings) },
  };
}

/** A repository's settings can run commands: hooks, plugins, a key helper. */
function withoutProjectSettings({ scratch }: Start, usesServers: boolean): string[] {
  return [
    ...['--setting-sources', 'user', '--settings', join(scratch, SETTINGS_FILE)],
    ...(usesServers ? [] : ['--strict-mcp-config']),
  ];
}

/** `acceptEdits` writes anywhere, and plan mode can be left. So the rules allow, and the guard holds them in. */
function confined(start: Start): Invocation {
  const { request, surroundings } = start;
  const { permission_mode = 'dontAsk' } = request.options;
  const grants = grantsOf(request, TOOLS);
  const offered = [...new Set([...(chosenTools(request.options) ?? USUAL_TOOLS), ...grants.map(toolOf)])];
  const { hooks, files } = guardHook(start, { tools: TOOLS, offered, grants, protectedNames: PROTECTED_NAMES });
  const writable = writableFolders(start).flatMap((folder) => [`Read(${tree(folder)})`, `Edit(${tree(folder)})`]);
  const forbidden = request.access === 'read' ? ['Edit(**)', 'Bash(**)'] : [];
  const permissions = {
    allow: [...writable, ...grants, ...programGrants(request, TOOLS)],
    deny: [...forbidden, ...projectRefusals(surroundings)],
  };
  return {
    args: [
      ...['--permission-mode', permission_mode, '--tools', offered.join(',')],
      ...withoutProjectSettings(start, offered.some(isMcpTool)),
    ],
    // Memories are files outside the workspace.
    env: { CODEBUDDY_DISABLE_AUTO_MEMORY: '1' },
    files: {
      ...files,
      [SETTINGS_FILE]: JSON.stringify({
        permissions,
        hooks,
        disableAllHooks: false,
        ...(request.remote && NO_AGENT_HOOKS),
      }),
    },
  };
}

/** A rule has no way to escape a character, so `?` stands in for it. The guard checks the real path. */
function tree(folder: string): string {
  const pattern = folder.replaceAll('\\', '/').replace(/[()[\]{}*!]/g, '?');
  return `${pattern.replace(/\/$/, '').replace(/^\//, '//')}/**`;
}

function projectRefusals({ projectFolders, read }: Surroundings): string[] {
  return projectFolders
    .flatMap((folder) => ['settings.json', 'settings.local.json'].map((name) => join(folder, '.codebuddy', name)))
    .flatMap((file) => refusalsIn(parseSettings(read(file))));
}
