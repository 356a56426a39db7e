import type { Cause, Failure } from './failure.js';

/** Where the CLI gives no reset time. Spent credit does not come back by itself. */
const USUAL_WAIT_MS: Partial<Record<Cause, number>> = { rate_limit: 60_000, usage_limit: 15 * 60_000 };
const LONGEST_BACK_OFF_MS = 15 * 60_000;

/** When to try again after a limit. The back-off keeps a time that is always just past from becoming a busy loop. */
export function resetTime({ cause, reset_at }: Failure, tries: number, at: number): number | undefined {
  const usual = USUAL_WAIT_MS[cause];
  const announced = reset_at ? Date.parse(reset_at) : usual && at + usual;
  return announced && Math.max(announced, at + Math.min(1000 * 2 ** tries, LONGEST_BACK_OFF_MS));
}
