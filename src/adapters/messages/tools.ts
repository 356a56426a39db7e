import type { AgentOptions } from '../../model/options.js';
import { splitRules, toolOf } from '../arguments.js';

/** What a CLI calls its tools. */
export interface ToolNames {
  reading: string[];
  writing: string[];
  /** The first is the one that `--allow-command` grants. */
  shell: string[];
  /** Those that neither read nor change a file. */
  harmless: string[];
}

export function isHarmless(rule: string, { reading, harmless }: ToolNames): boolean {
  return [...reading, ...harmless].includes(toolOf(rule));
}

/** The list of `--tools`. To Claude Code and CodeBuddy `default` means no limit, but only while it stands alone. */
export function chosenTools({ tools }: AgentOptions): string[] | undefined {
  const names = tools && splitRules(tools);
  return names?.includes('default') ? undefined : names;
}

export function isMcpTool(name: string): boolean {
  return name.startsWith('mcp__');
}

/** How our own hook begins a refusal. */
export const GUARD_REFUSAL = 'Denied by the access level';
