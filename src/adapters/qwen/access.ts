import { join, relative } from 'node:path';
import type { Request } from '../../model/request.js';
import type { Invocation, Start } from '../adapter.js';
import { splitRules, toolOf } from '../arguments.js';
import { grantsOf, programGrants, writableFolders } from '../messages/grants.js';
import { guardHook } from '../messages/guard.js';
import { isMcpTool } from '../messages/tools.js';
import { isUnrestricted } from '../project-trust.js';
import { ownRefusals } from './settings.js';
import { OTHER_TOOLS, TOOLS, withOwnName } from './tools.js';

export interface AccessSetUp extends Invocation {
  settings: object;
}

const ALL_TOOLS = [...Object.values(TOOLS).flat(), ...OTHER_TOOLS];
const PROTECTED_NAMES = ['.git', '.qwen', '.mcp.json'];
const TRUST_FILE = 'trusted-folders.json';

export function unconfined(start: Start): AccessSetUp {
  const { request, surroundings } = start;
  const { permission_mode = 'yolo', tools } = request.options;
  const offered = tools ? splitRules(tools).map(withOwnName) : ALL_TOOLS;
  const [grants, denied] = [ownGrants(request), leftOut(offered)];
  if (isUnrestricted(request)) {
    // The tools of MCP servers cannot be left out by name, since only the servers know them.
    const servers = tools && !offered.some(isMcpTool) ? ['--allowed-mcp-server-names='] : [];
    return {
      args: ['--approval-mode', permission_mode, ...servers, ...ruleArgs(grants, denied)],
      env: {},
      settings: {},
    };
  }
  // An untrusted folder has no mode that approves calls, so rules do.
  const rules = ruleArgs([...offered, ...grants], [...denied, ...ownRefusals(surroundings)]);
  return { args: ['--approval-mode', 'default', ...rules], ...untrustedFolder(start) };
}

/** Even in safe mode, a trusted folder's settings and .env choose the server and a sandbox's commands. */
function untrustedFolder({ request, scratch }: Start): Omit<AccessSetUp, 'args'> {
  return {
    env: { QWEN_CODE_TRUSTED_FOLDERS_PATH: join(scratch, TRUST_FILE) },
    files: { [TRUST_FILE]: JSON.stringify({ [request.cwd]: 'DO_NOT_TRUST' }) },
    settings: { security: { folderTrust: { enabled: true } } },
  };
}

/**
 * Safe mode ignores every allow rule but ours. It also turns hooks off, and a command rule lets `$(…)` through,
 * so a run that may use the shell has the guard instead.
 */
export function needsGuard(request: Request): boolean {
  const isBeyondSafeMode = (tool: string): boolean => TOOLS.shell.includes(tool) || isMcpTool(tool);
  return request.access === 'edit' && ownGrants(request).map(toolOf).some(isBeyondSafeMode);
}

/** `auto-edit` writes anywhere, so the mode is one in which only a rule allows a write. */
export function confined(start: Start): AccessSetUp {
  const { request, surroundings } = start;
  const { access, cwd, options } = request;
  const grants = ownGrants(request);
  const usual = [...TOOLS.reading, 'todo_write', ...(access === 'edit' ? TOOLS.writing : [])];
  const chosen = options.tools ? splitRules(options.tools).map(withOwnName) : usual;
  const offered = [...chosen.filter((tool) => !TOOLS.shell.includes(tool)), ...grants.map(toolOf)];
  const folders = writableFolders(start);
  const allowed = folders.flatMap((folder) =>
    ['read_file', 'edit', 'write_file'].map((tool) => `${tool}(${patternOf(folder, cwd)}/**)`),
  );
  const denied = [...leftOut(offered), ...unwritable(folders, cwd), ...ownRefusals(surroundings)];
  const guard = needsGuard(request)
    ? guardHook(start, { tools: TOOLS, offered, grants, protectedNames: PROTECTED_NAMES })
    : undefined;
  const { env, files, settings } = untrustedFolder(start);
  return {
    args: [
      ...['--approval-mode', options.permission_mode === 'plan' ? 'plan' : 'default'],
      ...(guard ? [] : ['--safe-mode']),
      ...ruleArgs([...allowed, ...grants, ...(guard ? programGrants(request, TOOLS) : [])], denied),
    ],
    env,
    files: { ...guard?.files, ...files },
    settings: {
      ...settings,
      memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false, enableAutoSkill: false },
      ...(guard && { hooks: guard.hooks, disableAllHooks: false }),
    },
  };
}

function ownGrants(request: Request): string[] {
  return grantsOf(request, TOOLS).map(withOwnName);
}

/** A rule for `read_file` or `edit` covers all the tools of its kind, so it stays while one of them does. */
function leftOut(offered: string[]): string[] {
  const heads = [
    ...(TOOLS.reading.some((tool) => offered.includes(tool)) ? ['read_file'] : []),
    ...(TOOLS.writing.some((tool) => offered.includes(tool)) ? ['edit'] : []),
  ];
  return ALL_TOOLS.filter((tool) => !offered.includes(tool) && !heads.includes(tool));
}

/** Only deny rules follow links, so one of them names all that lies outside. */
function unwritable(folders: string[], cwd: string): string[] {
  if (folders.length === 0) return [];
  const inside = folders.map((folder) => escaped(`${folder}/`.replace(/^\/+/, ''))).join('|');
  const names = PROTECTED_NAMES.join('|');
  const protectedPaths = folders.flatMap((folder) =>
    ['', '/**'].map((below) => `edit(${patternOf(folder, cwd)}/**/@(${names})${below})`),
  );
  return [`edit(//(?!${inside})**)`, ...protectedPaths];
}

/** `//` starts an absolute path, which cannot have a Windows drive. */
function patternOf(folder: string, cwd: string): string {
  return folder.startsWith('/') ? `/${escaped(folder.replace(/\/$/, ''))}` : `./${relative(cwd, folder)}`;
}

/** A comma would end the rule, and `^` negate a class. So each is matched by a range, less the range's other characters. */
const BY_RANGE: Record<string, string> = { ',': '(?![+-])[+--]', '^': '(?![]])[]-^]' };

/** As classes, since the CLI turns each backslash of a pattern into a slash. */
function escaped(path: string): string {
  return path.replace(/[!"$()*+,?@[\]^{|}]/g, (sign) => BY_RANGE[sign] ?? `[${sign}]`);
}

/** One argument each, so that a rule from a repository cannot pass for a flag. */
function ruleArgs(allowed: string[], denied: string[]): string[] {
  // The CLI splits at every comma. The guard holds a granted command to its exact text.
  const list = (rules: string[]): string => rules.map((rule) => rule.replaceAll(',', '*')).join(',');
  return [
    ...(allowed.length > 0 ? [`--allowed-tools=${list(allowed)}`] : []),
    ...(denied.length > 0 ? [`--exclude-tools=${list(denied)}`] : []),
  ];
}
