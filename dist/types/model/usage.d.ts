export interface Usage {
    /** Cached tokens included, so that vendors can be compared. */
    input_tokens?: number;
    cached_input_tokens?: number;
    output_tokens?: number;
    cost_usd?: number;
    /** Some of the cost comes from a profile's `price`. */
    cost_estimated?: true;
}
/** US dollars per million tokens. */
export interface Price {
    input: number;
    cached_input?: number;
    output: number;
}
export declare function sumUsage(usages: (Usage | undefined)[]): Usage | undefined;
/** What a session's running totals gained. A total that fell has started again from zero. */
export declare function usageSince(before: Usage | undefined, totals: Usage | undefined): Usage | undefined;
/** A CLI that talks to another vendor's server still reckons with its own prices, so a profile's word wins. */
export declare function priced(usage: Usage | undefined, price: Price | undefined, isRedirected?: boolean): Usage | undefined;
