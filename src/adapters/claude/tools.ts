import { toolOf } from '../arguments.js';

export const READING_TOOLS = ['Read', 'Grep', 'Glob'];
export const WRITING_TOOLS = ['Write', 'Edit', 'MultiEdit', 'NotebookEdit'];
export const SHELL_TOOLS = ['Bash', 'PowerShell', 'Monitor'];

const HARMLESS_TOOLS = [...READING_TOOLS, 'LS', 'WebFetch', 'WebSearch', 'TodoWrite'];

export function isHarmless(rule: string): boolean {
  return HARMLESS_TOOLS.includes(toolOf(rule));
}
