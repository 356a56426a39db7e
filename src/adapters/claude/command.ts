import type { Access } from '../../model/access.js';
import type { Request } from '../../model/task.js';
import type { Invocation, Surroundings } from '../adapter.js';
import { wantsBypass } from '../own-switch.js';
import { pointToInstructions } from '../project-notes.js';
import { readOwnSettings } from './settings.js';
import { grantsOf, READING_TOOLS, toolOf } from './tools.js';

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
const ESCAPING_TOOLS = ['SendMessage', 'EnterWorktree', 'CronCreate', 'ScheduleWakeup', 'RemoteTrigger'];

export function invokeClaude(request: Request, session: string | undefined, surroundings: Surroundings): Invocation {
  const { model, max_turns, add_dir = [], arg = [] } = request.options;
  const args = [
    ...['-p', '--output-format', 'stream-json', '--verbose', '--include-partial-messages'],
    ...accessArgs(request, surroundings),
    ...add_dir.flatMap((folder) => ['--add-dir', folder]),
    ...(model ? ['--model', model] : []),
    ...(max_turns ? ['--max-turns', String(max_turns)] : []),
    ...(session ? ['--resume', session] : []),
    ...arg,
  ];
  // With background tasks the CLI gives its result first and finishes the work afterwards.
  return { args, env: { CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1' } };
}

function accessArgs(request: Request, surroundings: Surroundings): string[] {
  const { access, options } = request;
  const grants = grantsOf(options);
  const granting = grants.length > 0 ? ['--allowedTools', grants.join(',')] : [];
  if (access === 'read') return [...readArgs(request, grants, surroundings), ...granting];
  if (access === 'edit' && (options.access || !options.permission_mode)) {
    return [...editArgs(request, grants, surroundings), ...granting];
  }
  if (wantsBypass(options)) return ['--dangerously-skip-permissions', ...granting];
  return ['--permission-mode', options.permission_mode ?? 'bypassPermissions', ...granting];
}

/** Plan mode hands commands to a classifier, so `read` rests on there being no tool that writes. */
function readArgs({ options }: Request, grants: string[], surroundings: Surroundings): string[] {
  const note = pointToInstructions(['CLAUDE.md', '.claude/CLAUDE.md', 'AGENTS.md'], surroundings);
  return [
    ...['--permission-mode', options.permission_mode ?? 'dontAsk'],
    ...['--tools', [...new Set([...READING_TOOLS, ...grants.map(toolOf)])].join(',')],
    // A repository's settings can run commands: hooks, MCP servers, a key helper.
    ...['--setting-sources', 'user', '--strict-mcp-config'],
    ...refusing(readOwnSettings(surroundings).refusals),
    ...(note ? ['--append-system-prompt', note] : []),
  ];
}

function editArgs({ options }: Request, grants: string[], surroundings: Surroundings): string[] {
  const { refusals, hasExtraFolders } = readOwnSettings(surroundings);
  // acceptEdits would also write to the settings' extra folders; dontAsk writes only where a rule says so.
  const mode = options.permission_mode ?? (hasExtraFolders ? 'dontAsk' : 'acceptEdits');
  const writable = ['Edit(./**)', ...[surroundings.temp, ...(options.add_dir ?? [])].map(editRule)];
  // Only these rules allow anything. That drops the settings' refusals too, so they are given again.
  const policy = { allowManagedPermissionRulesOnly: true, permissions: { allow: [...writable, ...grants] } };
  return [
    ...['--permission-mode', mode, '--managed-settings', JSON.stringify(policy)],
    ...refusing([...ESCAPING_TOOLS.filter((tool) => !grants.includes(tool)), ...refusals]),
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
