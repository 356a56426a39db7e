// From what a program passes to the options that the CLI would have parsed.
import { misuse } from '../model/error.js';
import { checkOptions, type OptionSpec, type OptionTable, type OptionValues } from '../model/option.js';

type CamelCase<Key> = Key extends `${infer Head}_${infer Tail}` ? `${Head}${Capitalize<CamelCase<Tail>>}` : Key;

type Given<Key, Spec> = Key extends 'env'
  ? Record<string, string | undefined> | readonly string[]
  : Spec extends { value: 'duration' }
    ? string | number
    : Spec extends { isList: true } | OptionSpec<string[]>
      ? string | readonly string[]
      : Spec extends OptionSpec<infer Value>
        ? Value
        : never;

/** A command's options, in camelCase. A duration is text such as `'10m'`, or a number of seconds. */
export type Options<Table> = { [Key in keyof Table as CamelCase<Key>]?: Given<Key, Table[Key]> | undefined } & {
  signal?: AbortSignal | undefined;
};

export type Ids = string | readonly string[];

export function camelCase(key: string): string {
  return key.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === '[object Object]';
}

export function readOptions<Table extends OptionTable>(
  table: Table,
  given: Record<string, unknown>,
): OptionValues<Table> {
  const keys = new Map(Object.keys(table).map((key) => [camelCase(key), key]));
  const entries = Object.entries(given).map(([name, value]) => {
    const key = keys.get(name);
    if (key) return [key, asTyped(key, table[key] as OptionSpec, value)];
    const meant = keys.keys().find((known) => known.toLowerCase() === name.replace(/[_-]/g, '').toLowerCase());
    throw misuse(`There is no option ${name}`, meant ? `Use ${meant}` : `Use one of ${[...keys.keys()].join(', ')}`);
  });
  return checkOptions(table, Object.fromEntries(entries), camelCase);
}

function asTyped(key: string, { isList }: OptionSpec, value: unknown): unknown {
  if (key === 'env' && isRecord(value))
    return Object.entries(value).flatMap(([name, text]) => (text === undefined ? [] : [variable(name, text)]));
  if (isList && Array.isArray(value)) return value.join();
  return value ?? undefined;
}

function variable(name: string, value: unknown): string {
  if (/string|number|boolean/.test(typeof value) && !name.includes('=')) return `${name}=${value}`;
  throw misuse('env takes names, each with text as its value', 'Correct env');
}

export function readIds(given: unknown): string[] {
  if (given === undefined) return [];
  const ids = [given].flat();
  // No id at all would mean every task of the project.
  if (ids.length === 0) throw misuse('The list of ids is empty', 'Make the call only where there is an id');
  if (ids.every((id) => typeof id === 'string')) return ids;
  throw misuse('An id is text', "Pass a reply's task_id or group_id");
}

export function readText(name: string, given: unknown): string | undefined {
  if (given === undefined || typeof given === 'string') return given;
  throw misuse(`${name} takes text`, `Correct ${name}`);
}
