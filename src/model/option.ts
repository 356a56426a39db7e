import { parseDuration } from './duration.js';
import { SubagentError } from './error.js';

/** One option, declared once for the flag, the help text, the check and the type. */
export interface OptionSpec<Value = unknown> {
  description: string;
  /** `undefined` for a value that is not valid. */
  parse(given: unknown): Value | undefined;
  /** The value's name in the help; a switch has none. */
  value?: string;
  /** What a valid value looks like, for the error. */
  expects?: string;
  aliases?: string[];
  repeatable?: boolean;
  /** Its one value may name several things, with commas between. */
  isList?: boolean;
  /** JSON Schema, for editors. */
  json: object;
  /** Its value may start with a dash. */
  takesFlags?: boolean;
}

export type OptionTable = Record<string, OptionSpec>;

export type OptionValues<Table extends OptionTable> = {
  [Key in keyof Table]?: Table[Key] extends OptionSpec<infer Value> ? Value : never;
};

type Kind<Value> = Omit<OptionSpec<Value>, 'description'>;

const TEXT = { type: 'string', minLength: 1 };

function isText(given: unknown): given is string {
  return typeof given === 'string' && given.trim() !== '' && !given.includes('\0');
}

export const onOff: Kind<boolean> = {
  json: { type: 'boolean' },
  parse: (given) => (typeof given === 'boolean' ? given : undefined),
};

export function text(value: string): Kind<string> {
  return {
    value,
    expects: 'a value, as text',
    json: TEXT,
    parse: (given) => (isText(given) ? given : undefined),
  };
}

export const agentNames: Kind<string> & { isList: true } = { ...text('name[,name]'), isList: true };

/** A name that a tool is given, and must not take for a flag. */
export function matching(value: string, pattern: RegExp, expects: string): Kind<string> {
  const parse = (given: unknown): string | undefined => (isText(given) && pattern.test(given) ? given : undefined);
  return { value, expects, json: { type: 'string', pattern: pattern.source }, parse };
}

export const plainName: Kind<string> = matching(
  'name',
  /^[A-Za-z0-9][\w.-]{1,47}$/,
  '2 to 48 of A-Z a-z 0-9 . _ -, starting with a letter or digit',
);

export const queueName: Kind<string> = matching(
  'name',
  /^[A-Za-z0-9][\w.-]{0,47}$/,
  '1 to 48 of A-Z a-z 0-9 . _ -, starting with a letter or digit',
);

export const imageName: Kind<string> = matching('name', /^[A-Za-z0-9][\w.:/@-]*$/, 'the name of an image');

export function texts(value: string, least = 0): Kind<string[]> {
  const parse = (given: unknown): string[] | undefined =>
    [given].flat().length >= least && [given].flat().every(isText) ? ([given].flat() as string[]) : undefined;
  return {
    value,
    expects: 'a value',
    repeatable: true,
    json: { anyOf: [TEXT, { type: 'array', items: TEXT }] },
    parse,
  };
}

export function oneOf<const Choice extends string>(choices: readonly Choice[]): Kind<Choice> {
  const parse = (given: unknown): Choice | undefined =>
    choices.find((choice) => choice === String(given).toLowerCase());
  return { value: choices.join('|'), expects: `one of ${choices.join(', ')}`, json: { enum: choices }, parse };
}

export function wholeNumber(least: number): Kind<number> {
  const parse = (given: unknown): number | undefined =>
    /^\d{1,15}$/.test(String(given)) && Number(given) >= least ? Number(given) : undefined;
  return { value: 'n', expects: `a whole number, ${least} or more`, json: { type: 'integer', minimum: least }, parse };
}

export const dollars: Kind<number> = {
  value: 'usd',
  expects: 'an amount of US dollars above 0, such as 2.50',
  json: { type: 'number', exclusiveMinimum: 0 },
  parse: (given) => {
    const amount = Number(/^\$?(\d*\.?\d+(e-\d+)?)$/.exec(String(given))?.[1]);
    return amount > 0 ? amount : undefined;
  },
};

/** In milliseconds. */
export const duration: Kind<number> & { value: 'duration' } = {
  value: 'duration',
  expects: 'a duration such as 90s, 10m, 2h or 7d',
  json: { type: ['string', 'number'], minimum: 0, pattern: '^(\\d+(\\.\\d+)?(ms|s|m|h|d|$))+$' },
  parse: (given) => parseDuration(String(given)),
};

export const MAX_CHARS: OptionSpec<number> = {
  ...wholeNumber(0),
  description: 'Longest reply; 0 for no bound (default: 24000 for several tasks, none for one)',
};

export function flagOf(key: string): string {
  return `--${key.replaceAll('_', '-')}`;
}

export function checkOptions<Table extends OptionTable>(
  table: Table,
  given: Record<string, unknown>,
  nameOf: (key: string) => string = flagOf,
): OptionValues<Table> {
  const entries = Object.entries(table)
    .filter(([key]) => given[key] !== undefined)
    .map(([key, { parse, expects = 'true or false' }]) => {
      const value = parse(given[key]);
      if (value !== undefined) return [key, value];
      // A list may hold the values of --env, which no reply repeats.
      const shown =
        typeof given[key] === 'object'
          ? ''
          : `, not ${typeof given[key] === 'string' ? JSON.stringify(given[key]) : String(given[key])}`;
      throw new SubagentError('invalid_usage', `${nameOf(key)} takes ${expects}${shown}`, `Correct ${nameOf(key)}`);
    });
  return Object.fromEntries(entries);
}
