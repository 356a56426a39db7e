import * as z from 'zod/mini';
import { parseDuration } from './duration.js';
import { SubagentError } from './error.js';

/** One option, declared once for the flag, the help text, the check and the type. */
export interface OptionSpec<Value = unknown> {
  description: string;
  schema: z.ZodMiniType<Value>;
  /** The value's name in the help; a switch has none. */
  value?: string;
  /** What a valid value looks like, for the error. */
  expects?: string;
  aliases?: string[];
  repeatable?: boolean;
  /** Its value may start with a dash. */
  takesFlags?: boolean;
}

export type OptionTable = Record<string, OptionSpec>;

export type OptionValues<Table extends OptionTable> = {
  [Key in keyof Table]?: Table[Key] extends OptionSpec<infer Value> ? Value : never;
};

type Kind<Value> = Omit<OptionSpec<Value>, 'description'>;

const word = z.string().check(z.regex(/\S/));

export const onOff: Kind<boolean> = { schema: z.boolean() };

export function text(value: string): Kind<string> {
  return { value, schema: word, expects: 'a value' };
}

export function texts(value: string): Kind<string[]> {
  return { value, schema: z.array(word), expects: 'a value', repeatable: true };
}

export function oneOf<const Choice extends string>(choices: readonly Choice[]): Kind<Choice> {
  return { value: choices.join('|'), schema: z.enum(choices), expects: `one of ${choices.join(', ')}` };
}

export function wholeNumber(least: number): Kind<number> {
  const parse = (typed: string): number | undefined => (/^\d{1,15}$/.test(typed) ? Number(typed) : undefined);
  return { value: 'n', schema: numberFrom(parse, least), expects: `a whole number, ${least} or more` };
}

/** In milliseconds. */
export const duration: Kind<number> = {
  value: 'duration',
  schema: numberFrom(parseDuration, 0),
  expects: 'a duration such as 90s, 10m, 2h or 7d',
};

export const MAX_CHARS: OptionSpec<number> = {
  ...wholeNumber(0),
  description: 'Longest reply; 0 for no bound (default: 24000 for several tasks, none for one)',
};

function numberFrom(parse: (typed: string) => number | undefined, least: number): z.ZodMiniType<number> {
  return z.pipe(
    z.transform((typed: unknown) => parse(String(typed)) ?? Number.NaN),
    z.number().check(z.gte(least)),
  );
}

export function flagOf(key: string): string {
  return `--${key.replaceAll('_', '-')}`;
}

export function checkOptions<Table extends OptionTable>(
  table: Table,
  given: Record<string, unknown>,
): OptionValues<Table> {
  const entries = Object.entries(table)
    .filter(([key]) => given[key] !== undefined)
    .map(([key, { schema, expects }]) => {
      const parsed = schema.safeParse(given[key]);
      if (parsed.success) return [key, parsed.data];
      // A list may hold the values of --env, which no reply repeats.
      const shown = Array.isArray(given[key]) ? '' : `, not ${JSON.stringify(given[key])}`;
      throw new SubagentError('invalid_usage', `${flagOf(key)} takes ${expects}${shown}`, `Correct ${flagOf(key)}`);
    });
  return Object.fromEntries(entries);
}
