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

const FIGURES = ['input_tokens', 'cached_input_tokens', 'output_tokens', 'cost_usd'] as const;

/** CLIs write 0 for what they did not measure, so a zero is left out. */
function build(figure: (name: (typeof FIGURES)[number]) => number): Usage | undefined {
  const entries = FIGURES.map((name) => [name, Number(figure(name).toFixed(8))] as const).filter(([, n]) => n > 0);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

export function sumUsage(usages: (Usage | undefined)[]): Usage | undefined {
  const sum = build((name) => usages.reduce((total, usage) => total + (usage?.[name] ?? 0), 0));
  return usages.some((usage) => usage?.cost_estimated) ? { ...sum, cost_estimated: true } : sum;
}

/** What a session's running totals gained. A total that fell has started again from zero. */
export function usageSince(before: Usage | undefined, totals: Usage | undefined): Usage | undefined {
  return build((name) => {
    const [earlier, now] = [before?.[name] ?? 0, totals?.[name] ?? 0];
    return now >= earlier ? now - earlier : now;
  });
}

/** A CLI that talks to another vendor's server still reckons with its own prices, so a profile's word wins. */
export function priced(usage: Usage | undefined, price: Price | undefined, isRedirected = false): Usage | undefined {
  if (!usage || !(price || isRedirected)) return usage;
  const { input_tokens = 0, cached_input_tokens: cached = 0, output_tokens = 0 } = usage;
  if (!price || input_tokens + output_tokens === 0) return sumUsage([{ ...usage, cost_usd: 0 }]);
  const cost =
    (input_tokens - cached) * price.input + cached * (price.cached_input ?? price.input) + output_tokens * price.output;
  return { ...usage, cost_usd: Number((cost / 1e6).toFixed(8)), cost_estimated: true };
}
