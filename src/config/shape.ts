import * as z from 'zod/mini';
import type { OptionSpec, OptionTable, OptionValues } from '../model/option.js';

/** What an editor is told of a key. */
export function described<Schema extends z.ZodMiniType>(schema: Schema, description: string, json?: object): Schema {
  z.globalRegistry.add(schema, { description, ...json });
  return schema;
}

/** Keys are checked by the same rules as flags. One with no value counts as left out. */
export function field<Value>({
  parse,
  expects = 'true or false',
  json,
  description,
}: Pick<OptionSpec<Value>, 'parse' | 'expects' | 'json' | 'description'>): z.ZodMiniType<Value | undefined> {
  const read = z.transform((given: unknown, { issues }) => {
    const value = given === null ? undefined : parse(given);
    if (given !== null && value === undefined)
      issues.push({ code: 'custom', input: given, message: `takes ${expects}` });
    return value;
  });
  return described(read, description, json) as z.ZodMiniType<Value | undefined>;
}

export function fields<Table extends OptionTable>(
  table: Table,
): { [Key in keyof Table]: z.ZodMiniOptional<z.ZodMiniType<OptionValues<Table>[Key]>> } {
  return Object.fromEntries(Object.entries(table).map(([key, spec]) => [key, z.optional(field(spec))])) as never;
}

export const MAPPING = 'takes lines of `key: value`';
export const scalar = z.pipe(z.union([z.string(), z.number(), z.boolean()], 'takes a value'), z.transform(String));

export const variables = described(
  z.optional(z.record(z.string().check(z.regex(/^[A-Za-z_]\w*$/)), scalar, 'takes lines of `NAME: value`')),
  'Variables for the CLI',
);

/** Throws what `invalid` makes of the first problem. A key that is unknown may be one of `knownKeys`, misspelt. */
export function checkShape<Value>(
  schema: z.ZodMiniType<Value>,
  value: unknown,
  knownKeys: string[],
  invalid: (keys: PropertyKey[], problem: string) => Error,
): Value {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const plain = (word: string): string => word.toLowerCase().replace(/[^a-z]/g, '');
  const meantBy = (key = ''): string | undefined =>
    knownKeys.find((known) => known !== key && plain(known) === plain(key));
  const { issues } = parsed.error;
  // `Tasks` is why `tasks` is missing.
  const misspelt = issues.find((found) => found.code === 'unrecognized_keys' && meantBy(found.keys[0]));
  const issue = misspelt ?? (issues[0] as z.core.$ZodIssue);
  if (issue.code === 'invalid_key') throw invalid(issue.path, 'is not a valid name');
  if (issue.code !== 'unrecognized_keys') throw invalid(issue.path, issue.message);
  const [key = ''] = issue.keys;
  const meant = meantBy(key);
  throw invalid([...issue.path, key], `is not a key here${meant ? `; did you mean ${meant}?` : ''}`);
}
