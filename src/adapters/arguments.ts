import type { AgentOptions } from '../model/options.js';

/** The flag and its value, or nothing if there is no value. */
export function flag(name: string, value: string | number | undefined): string[] {
  return value === undefined ? [] : [name, String(value)];
}

export function paragraphs(...texts: (string | undefined)[]): string | undefined {
  return texts.filter(Boolean).join('\n\n') || undefined;
}

/** Without the space, "/clear the cache" would run /clear and report success. */
export function spaceBeforeSlash(start: string): string {
  return start.startsWith('/') ? ' ' : '';
}

export function isImage(path: string): boolean {
  return /\.(png|jpe?g|gif|webp)$/i.test(path);
}

/** Splits lists of tools on commas and spaces, except within brackets: `Edit,Bash(git log *)` is two. */
export function splitRules(lists: string[] = []): string[] {
  const rules: string[] = [];
  for (const list of lists) {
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

/** All that `--allowed-tools` and `--tools` name. */
export function namedTools({ allowed_tools = [], tools = [] }: AgentOptions): string[] {
  return splitRules([...allowed_tools, ...tools]);
}

export function toolOf(rule: string): string {
  return rule.split('(')[0] ?? rule;
}

/** The commands of a chain, which some CLIs judge one by one; none for a single command. */
export function chainParts(command: string): string[] {
  const parts = command.match(/(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[<>]&|[^;&|\n])+/gs) ?? [];
  return parts.length > 1 ? parts.map((part) => part.trim()).filter(Boolean) : [];
}

/**
 * Matches these short flags, also run together with others, and these long ones, in which `*` stands for any text.
 * Some parsers also take a long flag in camel case, or with a key after a dot.
 */
export function flagPattern(letters: string, names: string): RegExp {
  const long = names.replaceAll('-', '-?').replaceAll('*', '[\\w-]*').replace(/\s+/g, '|');
  return new RegExp(`^(-[a-z]*[${letters}]|--(${long})([=.]|$))`, 'i');
}
