import type { Request } from '../../model/request.js';
import type { Start } from '../adapter.js';
import { chainParts, splitRules } from '../arguments.js';
import type { ToolNames } from './tools.js';

export function writableFolders({ request: { access, cwd, options }, surroundings }: Start): string[] {
  return access === 'read' ? [] : [cwd, surroundings.temp, ...(options.add_dir ?? [])];
}

/** `--allowed-tools` and `--allow-command` as rules. */
export function grantsOf({ access, options }: Request, { shell }: ToolNames): string[] {
  const commands = access === 'read' ? [] : (options.allow_command ?? []);
  return [...splitRules(options.allowed_tools), ...commands.map((command) => `${shell[0]}(${command}:*)`)];
}

/**
 * These CLIs match a chain part by part, and never a command with quotes or brackets. So for such a command their
 * own rules name only its programs, and the guard holds the call to the exact text.
 */
export function programGrants({ options }: Request, { shell }: ToolNames): string[] {
  const intricate = (options.allow_command ?? []).filter((command) => /[^\w @%+=:./-]/.test(command));
  const parts = intricate.flatMap((command) => [command, ...chainParts(command)]);
  const programs = parts.flatMap((part) => /^[\s(]*(?:\w+=\S* +)*([\w./-]+)/.exec(part)?.[1] ?? []);
  return [...new Set(programs)].map((program) => `${shell[0]}(${program}:*)`);
}
