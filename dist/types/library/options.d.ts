import { type OptionSpec, type OptionTable, type OptionValues } from '../model/option.js';
type CamelCase<Key> = Key extends `${infer Head}_${infer Tail}` ? `${Head}${Capitalize<CamelCase<Tail>>}` : Key;
type Given<Key, Spec> = Key extends 'env' ? Record<string, string | undefined> | readonly string[] : Spec extends {
    value: 'duration';
} ? string | number : Spec extends {
    isList: true;
} | OptionSpec<string[]> ? string | readonly string[] : Spec extends OptionSpec<infer Value> ? Value : never;
/** A command's options, in camelCase. A duration is text such as `'10m'`, or a number of seconds. */
export type Options<Table> = {
    [Key in keyof Table as CamelCase<Key>]?: Given<Key, Table[Key]> | undefined;
} & {
    signal?: AbortSignal | undefined;
};
export type Ids = string | readonly string[];
export declare function camelCase(key: string): string;
export declare function isRecord(value: unknown): value is Record<string, unknown>;
export declare function readOptions<Table extends OptionTable>(table: Table, given: Record<string, unknown>): OptionValues<Table>;
export declare function readIds(given: unknown): string[];
export declare function readText(name: string, given: unknown): string | undefined;
export {};
