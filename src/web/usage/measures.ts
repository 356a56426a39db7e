// What the charts show of a row of `usage`.
import type { Totals } from '../../api/replies.js';
import { compact, dollars, whole } from '../format.js';

export interface Series {
  name: string;
  tone: string;
  of(totals: Totals): number;
}

export interface Measure {
  name: string;
  format(amount: number): string;
  /** They are stacked, and add up to the measure. */
  series: Series[];
}

export const RUNS: Measure = {
  name: 'Runs',
  format: whole,
  series: [
    { name: 'Completed', tone: 'completed', of: ({ counts }) => counts.completed ?? 0 },
    {
      name: 'Other',
      tone: 'rest',
      of: ({ tasks, counts: { completed = 0, failed = 0 } }) => tasks - completed - failed,
    },
    { name: 'Failed', tone: 'failed', of: ({ counts }) => counts.failed ?? 0 },
  ],
};

export const TOKENS: Measure = {
  name: 'Tokens',
  format: compact,
  series: [
    { name: 'Input', tone: 'soft', of: ({ usage }) => usage?.input_tokens ?? 0 },
    { name: 'Output', tone: 'accent', of: ({ usage }) => usage?.output_tokens ?? 0 },
  ],
};

export const COST: Measure = {
  name: 'Cost',
  format: dollars,
  series: [{ name: 'Cost', tone: 'accent', of: ({ usage }) => usage?.cost_usd ?? 0 }],
};

export const MEASURES = [RUNS, TOKENS, COST];

export function amountOf({ series }: Pick<Measure, 'series'>, totals: Totals): number {
  return series.reduce((sum, one) => sum + one.of(totals), 0);
}

/** Each series' part of a bar, in percent of `most`. */
export function stackOf(
  { series }: Measure,
  totals: Totals,
  most: number,
): { tone: string; from: number; size: number }[] {
  const percent = (amount: number): number => (most > 0 ? (100 * amount) / most : 0);
  return series.map((one, index) => ({
    tone: one.tone,
    from: percent(amountOf({ series: series.slice(0, index) }, totals)),
    size: percent(one.of(totals)),
  }));
}
