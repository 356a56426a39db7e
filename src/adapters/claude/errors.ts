import type { Cause, Failure } from '../../model/failure.js';
import { classify } from '../classify.js';
import { type Json, numberOf, textOf, textsOf } from '../json.js';

/** Typed values that settle the cause. `rate_limit` and `authentication_failed` do not: they also cover billing. */
const CAUSE_OF_CODE = new Map<unknown, Cause>([
  ['billing_error', 'billing'],
  ['model_not_found', 'model'],
  ['connection_failed', 'network'],
  ['no_credential', 'auth'],
  ['resume_target_not_found', 'session'],
  ['error_max_turns', 'max_turns'],
  ['error_max_budget_usd', 'budget'],
  ['aborted_streaming', 'no_result'],
  ['aborted_tools', 'no_result'],
]);

const LIKELY_CAUSE_OF_CODE = new Map<unknown, Cause>([
  ['authentication_failed', 'auth'],
  ['oauth_org_not_allowed', 'auth'],
  ['cloud_credential_error', 'auth'],
  ['rate_limit', 'rate_limit'],
  ['server_error', 'server'],
  ['overloaded', 'server'],
]);

/** Set by a `rate_limit_event` that rejected the request. */
export interface Rejection {
  reset_at?: string;
}

/** From an `assistant` event that stands for an API error, a failed `result`, or both merged. */
export function failureOf(event: Json, rejection: Rejection | undefined, now: number): Failure {
  const codes = [event.api_error, event.error, event.startup_failure_reason, event.subtype, event.terminal_reason];
  const text =
    textsOf(event.errors).join('; ') || textOf(event.result) || codes.flatMap((code) => textOf(code) ?? []).join(', ');
  const typed = codes.map((code) => CAUSE_OF_CODE.get(code)).find(Boolean);
  const failure = classify({
    text: text || 'The CLI reported an error',
    status: numberOf(event.api_error_status),
    typed,
    now,
  });
  const cause = failure.cause === 'exit' ? (LIKELY_CAUSE_OF_CODE.get(event.error) ?? 'exit') : failure.cause;
  return withRejection(
    { ...failure, cause },
    event.api_error === 'usage_limit_reached' ? (rejection ?? {}) : rejection,
  );
}

export function retryFailureOf(event: Json, rejection: Rejection | undefined, now: number): Failure {
  const status = numberOf(event.error_status);
  const code = textOf(event.error) ?? 'unknown';
  if (status === undefined && code === 'unknown') {
    return { cause: 'network', detail: 'The connection to the API failed, with no HTTP status' };
  }
  const result = `The API answered ${status ?? 'with an error'} (${code})`;
  return failureOf({ error: code, api_error_status: status, result }, rejection, now);
}

function withRejection(failure: Failure, rejection: Rejection | undefined): Failure {
  if (!rejection || !['rate_limit', 'usage_limit', 'billing', 'exit'].includes(failure.cause)) return failure;
  const cause = failure.cause === 'billing' ? 'billing' : 'usage_limit';
  return { ...failure, cause, reset_at: rejection.reset_at ?? failure.reset_at };
}

export function rootRefusal(line: string): Failure | undefined {
  if (!line.includes('cannot be used with root/sudo privileges')) return undefined;
  const action =
    'Run as a user who is not root or, inside a container that you can throw away: {resume} --env IS_SANDBOX=1';
  return { cause: 'exit', detail: line, action };
}
