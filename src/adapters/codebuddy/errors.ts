import type { Cause, Failure } from '../../model/failure.js';
import { classify } from '../classify.js';
import { type Json, listOf, numberOf, objectOf, textOf, textsOf } from '../json.js';

/** The hosted service's codes, as ranges. */
const CAUSES_OF_CODES: [from: number, to: number, cause: Cause][] = [
  [6000, 6008, 'usage_limit'],
  [6023, 6023, 'usage_limit'],
  [14003, 14003, 'usage_limit'],
  // Too many active sessions, which passes as soon as one ends.
  [10105, 10105, 'rate_limit'],
  [11140, 11140, 'auth'],
  [11142, 11142, 'auth'],
  [14015, 14015, 'auth'],
  [14001, 14002, 'billing'],
  [14012, 14018, 'billing'],
  [14022, 14024, 'billing'],
];

/** A category is coarser than a status: `quota` covers rate limits and spent balances alike. */
const LIKELY_CAUSE_OF_CATEGORY = new Map<unknown, Cause>([
  ['auth', 'auth'],
  ['custom_model_auth', 'auth'],
  ['quota', 'usage_limit'],
  ['model_service', 'server'],
]);

export function failureOfResult(event: Json, now: number): Failure {
  const info = objectOf(listOf(event.errors_info).at(-1));
  const text =
    textsOf(event.errors).join('; ') || textOf(info.details) || textOf(event.result) || textOf(event.subtype);
  return failureOf(text ?? 'The CLI reported an error', now, info);
}

/** `info` is an entry of `errors_info`. */
export function failureOf(text: string, now: number, info: Json = {}): Failure {
  const code = numberOf(info.code) ?? Number(textOf(info.code));
  const typed =
    CAUSES_OF_CODES.find(([from, to]) => code >= from && code <= to)?.[2] ??
    // It gives a failed connection the status 502.
    (info.category === 'network' && !isServerAnswer(info, text) ? 'network' : undefined) ??
    (/^Max turns \(\d+\) exceeded/.test(text) ? 'max_turns' : undefined);
  const status = numberOf(info.status) ?? numberOf(Number(/^[45]\d\d\b/.exec(text)?.[0]));
  const failure = classify({ text, status, typed, now });
  const likely = LIKELY_CAUSE_OF_CATEGORY.get(info.category);
  return failure.cause === 'exit' && likely ? classify({ text, typed: likely, now }) : failure;
}

/** A gateway's own 502, 503 or 504 is filed under `network` too, but without a code of the CLI's. */
function isServerAnswer({ status, code }: Json, text: string): boolean {
  return (numberOf(status) ?? 0) >= 500 && !code && !/\bE[A-Z_]{5,}\b/.test(text);
}
