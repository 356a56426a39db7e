import { type ParseArgsConfig, parseArgs } from 'node:util';
import { SubagentError } from '../model/error.js';
import { flagOf, type OptionSpec } from '../model/option.js';
import type { Verb } from './verb.js';

export interface Parsed {
  words: string[];
  /** By the keys of the verb's options. */
  given: Record<string, unknown>;
}

/** `undefined` where help is wanted, or the command line is wrong. */
export function parseFlags(verb: Verb, args: string[]): Parsed | undefined {
  const known = new Map<string, [key: string, spec: OptionSpec]>();
  const options: ParseArgsConfig['options'] = {};
  for (const [key, spec] of Object.entries(verb.options)) {
    for (const flag of [flagOf(key), ...(spec.aliases ?? [])]) {
      known.set(flag, [key, spec]);
      if (spec.value) options[flag.replace(/^--?/, '')] = { type: 'string' };
    }
  }
  const { tokens, positionals: words } = parseArgs({ args, options, strict: false, tokens: true });
  const given: Record<string, unknown> = {};
  for (const token of tokens) {
    if (token.kind !== 'option') continue;
    const [key, spec] = known.get(token.rawName) ?? [];
    if (!key || !spec || (spec.value === undefined) !== (token.value === undefined)) return undefined;
    given[key] = withValue(given[key], token.value, token.rawName, spec);
  }
  return verb.words || words.length === 0 ? { words, given } : undefined;
}

function withValue(earlier: unknown, value: string | undefined, flag: string, spec: OptionSpec): unknown {
  if (!spec.value) return true;
  // In `--model --bg`, the value was forgotten.
  if (!spec.takesFlags && /^-./.test(value ?? '')) {
    throw new SubagentError('invalid_usage', `${flag} takes ${spec.expects}, not ${value}`, `Correct ${flag}`);
  }
  if (spec.repeatable) return [...((earlier as string[] | undefined) ?? []), value];
  if (earlier === undefined || earlier === value) return value;
  throw new SubagentError('invalid_usage', `${flag} is given twice: as ${earlier} and as ${value}`, 'Give it once');
}
