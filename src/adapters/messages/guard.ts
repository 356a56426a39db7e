import { join } from 'node:path';
import { shellQuote } from '../../model/text.js';
import type { Start } from '../adapter.js';
import { toolOf } from '../arguments.js';
import { hookProgram } from '../hook-program.js';
import { writableFolders } from './grants.js';
import { GUARD_REFUSAL, type ToolNames } from './tools.js';

const GUARD_FILE = 'guard.cjs';

export interface Limits {
  tools: ToolNames;
  /** The tools that may be called at all. */
  offered: string[];
  /** Rules in the CLI's own syntax, such as `Bash(npm test:*)`. */
  grants: string[];
  /** Names within the workspace whose files the CLI or git would run. */
  protectedNames: string[];
}

/**
 * A `PreToolUse` hook that refuses what the access level forbids, for CLIs whose own rules cannot: the user's allow
 * rules add to ours, a path rule follows no link, or a command rule lets a substitution through. It never allows.
 */
export function guardHook(start: Start, limits: Limits): { hooks: object; files: Record<string, string> } {
  const { tools, offered, grants, protectedNames } = limits;
  const shellRules = grants.filter((rule) => tools.shell.includes(toolOf(rule)));
  const commands = shellRules.map((rule) => rule.slice(toolOf(rule).length + 1, -1) || '*');
  const policy = {
    ...{ offered, protectedNames, commands, writing: tools.writing, shell: tools.shell },
    ...{ cwd: start.request.cwd, folders: writableFolders(start), patterns: commands.map(commandPattern) },
  };
  // Only status 2 blocks a call, so a guard that fails must give it too.
  const command = `${[...start.surroundings.runtime, join(start.scratch, GUARD_FILE)].map(shellQuote).join(' ')} || exit 2`;
  return {
    hooks: { PreToolUse: [{ matcher: '*', hooks: [{ type: 'command', command }] }] },
    files: { [GUARD_FILE]: hookProgram(policy, GUARD_PROGRAM) },
  };
}

/** A last `:*` or ` *` stands for any further arguments, and another `*` for any text. */
function commandPattern(rule: string): string {
  const fixed = rule.replace(/[: ]\*$/, '');
  const source = fixed.split('*').map(RegExp.escape).join('.*');
  return `^${source}${fixed === rule ? '' : '( .*)?'}$`;
}

const GUARD_PROGRAM = String.raw`
function mayWrite(file) {
  const target = targetOf(file, policy.cwd, policy.folders);
  const isOpenIn = (folder) => {
    const names = disk.path.relative(folder, target).toLowerCase().split(disk.path.sep);
    return !names.some((name) => name === '..' || policy.protectedNames.includes(name));
  };
  return target !== undefined && policy.folders.some(isOpenIn);
}

function mayRun(command) {
  if (policy.commands.some((rule) => [command, command + ':*', '*'].includes(rule))) return true;
  const isPlain = isAllowedCommand('any ' + command, ['any']);
  return isPlain && policy.patterns.some((pattern) => new RegExp(pattern).test(command));
}

function objection({ tool_name: tool, tool_input: input }) {
  const isOffered = policy.offered.some((name) => tool === name || tool.startsWith(name.replace(/__\*$/, '') + '__'));
  if (!isOffered) return 'this tool is not granted';
  if (policy.shell.includes(tool) && !mayRun(input.command.trim())) {
    return 'only a granted command may run, with no chain, pipe, redirect, variable or substitution';
  }
  const files = [input.file_path, input.notebook_path].filter(Boolean);
  if (policy.writing.includes(tool) && !(files.length > 0 && files.every(mayWrite))) return 'this path is not writable';
}

let reason;
try {
  reason = objection(input());
} catch (error) {
  reason = error.message;
}
if (reason) {
  fs.writeSync(2, '${GUARD_REFUSAL}: ' + reason);
  process.exitCode = 2;
}
`;
