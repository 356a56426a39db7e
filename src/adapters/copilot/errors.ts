import type { Cause, Failure } from '../../model/failure.js';
import { classify } from '../classify.js';
import { type Json, numberOf, parseObject, textOf } from '../json.js';
import { isoTime } from '../reset-time.js';

const HOUR_MS = 3_600_000;

/** For `errorCode`, then `errorType`. In order. */
const CODES: [Cause, RegExp][] = [
  ['billing', /quota|billing/],
  ['usage_limit', /(weekly|monthly|daily|session)_rate_limited/],
  ['model', /^model_not_(found|supported)$/],
];

/** Types that count unless the text says more: a spent balance also comes as a 401 or a 429. */
const LIKELY_CAUSE_OF_TYPE = new Map<unknown, Cause>([
  ['authentication', 'auth'],
  ['authorization', 'auth'],
  ['rate_limit', 'rate_limit'],
]);

/** From `model.call_failure`, whose message is the server's JSON. */
export function callFailureOf(data: Json, now: number): Failure {
  const raw = textOf(data.errorMessage) ?? '';
  const status = numberOf(data.statusCode);
  const text = textOf(parseObject(raw).message) ?? (raw || `The request failed (${status ?? 'no status'})`);
  const isUnreached = data.failureKind === 'transport' && status === undefined;
  return classify({ text, status, typed: isUnreached ? 'network' : causeOfCodes(data), now });
}

/** From `session.error`. The last failed call knows what its summary leaves out. */
export function sessionFailureOf(data: Json, lastCall: Failure | undefined, now: number): Failure {
  const text = textOf(data.message) ?? 'The CLI reported an error';
  const evidence = { text, status: numberOf(data.statusCode), now };
  const typed = causeOfCodes(data);
  const worded = classify({ ...evidence, typed }).cause;
  const likely = LIKELY_CAUSE_OF_TYPE.get(data.errorType);
  const isSpent = (cause: Cause | undefined): boolean => cause === 'billing' || cause === 'usage_limit';
  const fromCall = isSpent(lastCall?.cause) || (worded === 'exit' && !likely) ? lastCall?.cause : undefined;
  const isUnreached = worded === 'exit' && /could not connect|failed to connect|timed out/i.test(text);
  const cause = typed ?? (isSpent(worded) ? worded : (fromCall ?? likely ?? (isUnreached ? 'network' : worded)));
  const failure = classify({ ...evidence, typed: cause });
  return withReset(failure, failure.reset_at ?? lastCall?.reset_at, now);
}

export function withRetryAfter(failure: Failure, seconds: number | undefined, now: number): Failure {
  return seconds === undefined ? failure : withReset(failure, isoTime(now + seconds * 1000), now);
}

/** It calls every limit a rate limit. One that lasts for hours is the plan's allowance. */
function withReset(failure: Failure, reset_at: string | undefined, now: number): Failure {
  if (!reset_at || !['rate_limit', 'usage_limit', 'billing'].includes(failure.cause)) return failure;
  const isLong = failure.cause === 'rate_limit' && Date.parse(reset_at) - now > HOUR_MS;
  return { ...failure, cause: isLong ? 'usage_limit' : failure.cause, reset_at };
}

function causeOfCodes({ errorCode, errorType }: Json): Cause | undefined {
  const codes = [errorCode, errorType].map((code) => textOf(code) ?? '');
  return codes.map((code) => CODES.find(([, pattern]) => pattern.test(code))?.[0]).find(Boolean);
}

/** In order: the advice to log in also follows a rate limit, or a network that is down. */
const START_WORDINGS: [Cause, RegExp][] = [
  ['rate_limit', /rate limit/i],
  ['network', /fetch failed|error sending request|ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ETIMEDOUT/],
  ['session', /no session, task, or name matched|multiple sessions match/i],
  ['auth', /no authentication information|personal access tokens .{0,20}not supported|could not be validated/i],
];

/** From what it wrote to stderr before it had a session. */
export function startFailureOf(text: string, now: number): Failure | undefined {
  const typed = START_WORDINGS.find(([, pattern]) => pattern.test(text))?.[0];
  return typed && classify({ text, typed, now });
}
