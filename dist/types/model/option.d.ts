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
export declare const onOff: Kind<boolean>;
export declare function text(value: string): Kind<string>;
export declare const agentNames: Kind<string> & {
    isList: true;
};
/** A name that a tool is given, and must not take for a flag. */
export declare function matching(value: string, pattern: RegExp, expects: string): Kind<string>;
export declare const plainName: Kind<string>;
export declare const queueName: Kind<string>;
export declare const imageName: Kind<string>;
export declare function texts(value: string, least?: number): Kind<string[]>;
export declare function oneOf<const Choice extends string>(choices: readonly Choice[]): Kind<Choice>;
export declare function wholeNumber(least: number): Kind<number>;
export declare const dollars: Kind<number>;
/** In milliseconds. */
export declare const duration: Kind<number> & {
    value: 'duration';
};
export declare const MAX_CHARS: OptionSpec<number>;
export declare function flagOf(key: string): string;
export declare function checkOptions<Table extends OptionTable>(table: Table, given: Record<string, unknown>, nameOf?: (key: string) => string): OptionValues<Table>;
export {};
