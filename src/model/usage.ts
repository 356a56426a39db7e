export interface Usage {
  /** Cached tokens included, so that vendors can be compared. */
  input_tokens?: number;
  cached_input_tokens?: number;
  output_tokens?: number;
  cost_usd?: number;
}

const FIGURES = ['input_tokens', 'cached_input_tokens', 'output_tokens', 'cost_usd'] as const;

/** CLIs write 0 for what they did not measure, so a zero is left out. */
function build(figure: (name: keyof Usage) => number): Usage | undefined {
  const entries = FIGURES.map((name) => [name, Number(figure(name).toFixed(8))] as const).filter(([, n]) => n > 0);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

export function sumUsage(usages: (Usage | undefined)[]): Usage | undefined {
  return build((name) => usages.reduce((sum, usage) => sum + (usage?.[name] ?? 0), 0));
}

/** What a session's running totals gained. A total that fell has started again from zero. */
export function usageSince(before: Usage | undefined, totals: Usage | undefined): Usage | undefined {
  return build((name) => {
    const [earlier, now] = [before?.[name] ?? 0, totals?.[name] ?? 0];
    return now >= earlier ? now - earlier : now;
  });
}
