import type { AgentOptions } from '../../model/options.js';

export const READING_TOOLS = ['Read', 'Grep', 'Glob'];
export const WRITING_TOOLS = ['Write', 'Edit', 'MultiEdit', 'NotebookEdit'];
export const SHELL_TOOLS = ['Bash', 'PowerShell', 'Monitor'];

const HARMLESS_TOOLS = [...READING_TOOLS, 'LS', 'WebFetch', 'WebSearch', 'TodoWrite'];

/** Rules are split on commas and spaces, except within brackets: `Edit,Bash(git log *)` is two. */
export function grantsOf(options: AgentOptions): string[] {
  const rules: string[] = [];
  for (const list of options.allowed_tools ?? []) {
    let [rule, depth] = ['', 0];
    for (const character of list) {
      depth = Math.max(0, depth + Number(character === '(') - Number(character === ')'));
      const separates = depth === 0 && /[\s,]/.test(character);
      if (separates) rules.push(rule);
      rule = separates ? '' : rule + character;
    }
    rules.push(rule);
  }
  return rules.filter(Boolean);
}

export function toolOf(rule: string): string {
  return rule.split('(')[0] ?? rule;
}

export function isHarmless(rule: string): boolean {
  return HARMLESS_TOOLS.includes(toolOf(rule));
}
