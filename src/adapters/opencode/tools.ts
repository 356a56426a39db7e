import { splitRules, toolOf } from '../arguments.js';

export const READING_TOOLS = ['read', 'grep', 'glob', 'list', 'todowrite', 'todoread', 'skill', 'task'];
export const WRITING_TOOLS = ['edit', 'write', 'multiedit', 'patch', 'apply_patch'];
export const SHELL_TOOL = 'bash';

const HARMLESS_TOOLS = [...READING_TOOLS, 'webfetch', 'websearch', 'codesearch'];
const BUILT_IN_TOOLS = [...HARMLESS_TOOLS, ...WRITING_TOOLS, SHELL_TOOL];

/** Built-in tools may be typed as `WebFetch`; those of an MCP server keep their case. */
export function nameOf(rule: string): string {
  const name = toolOf(rule);
  return BUILT_IN_TOOLS.includes(name.toLowerCase()) ? name.toLowerCase() : name;
}

export function isHarmless(rule: string): boolean {
  return HARMLESS_TOOLS.includes(nameOf(rule));
}

/** Which of the writing tools a model gets depends on the model, so one of them stands for all. */
export function toolNames(lists: string[] | undefined): string[] {
  const names = splitRules(lists).map(nameOf);
  return names.flatMap((name) => (WRITING_TOOLS.includes(name) ? WRITING_TOOLS : name));
}

export interface CommandGrant {
  command: string;
  takesArguments: boolean;
}

/** What `Bash(npm test)`, `Bash(git log *)` or `Bash(git log:*)` grants. */
export function commandGrantOf(rule: string): CommandGrant | undefined {
  const [, command, wildcard] = /^bash\(([^*]+?)([ :]\*)?\)$/is.exec(rule) ?? [];
  return command ? { command, takesArguments: wildcard !== undefined } : undefined;
}
