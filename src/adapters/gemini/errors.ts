import type { AgentEvent } from '../../model/event.js';
import type { Cause, Failure } from '../../model/failure.js';
import { classify } from '../classify.js';

/** What is known of the error that ended a run. The result has only its text; the rest is on stderr. */
export interface ApiError {
  text: string;
  type?: string;
  status?: number;
}

const CAUSE_OF_TYPE = new Map<unknown, Cause>([
  ['FatalAuthenticationError', 'auth'],
  ['ValidationRequiredError', 'auth'],
  ['FatalTurnLimitedError', 'max_turns'],
  ['FatalCancellationError', 'no_result'],
  ['ModelNotFoundError', 'model'],
  ['IneligibleTierError', 'billing'],
  ['RetryableQuotaError', 'rate_limit'],
]);

/** In order. Google words every kind of limit as "exceeded your current quota", so the details decide. */
const WORDINGS: [Cause, RegExp][] = [
  [
    'billing',
    /INSUFFICIENT_\w*(CREDITS|BALANCE)|spending cap|limit: ?0(?![\d.]\d|\d)|IneligibleTier|credits are depleted/i,
  ],
  ['server', /no capacity available|MODEL_CAPACITY_EX/i],
  ['usage_limit', /exhausted your (\w+ )?(quota|capacity)|quota will reset|QUOTA_EXHAUSTED|per.?day/i],
  ['rate_limit', /per.?minute|(please|suggested) retry (in|after) [\d.]+m?s/i],
  ['model', /\bmodels\/\S+ is not (found|supported)/i],
  [
    'auth',
    /set an auth method|invalid auth method|manual authorization is required|must specify the \w+ environment|invalid authentication credentials|invalid_grant|UNAUTHENTICATED/i,
  ],
  ['session', /^Error (resuming|starting) session/],
];

export function causeOfWording(text: string): Cause | undefined {
  return WORDINGS.find(([, pattern]) => pattern.test(text))?.[0];
}

export function failureOf({ text, type, status }: ApiError, now: number): Failure {
  const words = text.slice(0, 4000);
  const worded = causeOfWording(words);
  const code = status ?? (Number(/"code\\?": ?([45]\d\d)\b/.exec(words)?.[1]) || undefined);
  // An account that has no plan is turned away at the login.
  const typed = worded === 'billing' ? worded : (CAUSE_OF_TYPE.get(type) ?? worded);
  const failure = classify({ text, status: code, typed, now });
  const isVague = failure.cause === 'exit' || failure.cause === 'rate_limit';
  const isTerminal = type === 'TerminalQuotaError' && (isVague || (!worded && /your current quota/i.test(words)));
  if (isTerminal) return classify({ text, typed: 'usage_limit', now });
  const isExhausted = failure.cause === 'exit' && /RESOURCE_EXHAUSTED|resource has been exhausted/i.test(words);
  return isExhausted ? classify({ text, typed: 'rate_limit', now }) : failure;
}

/** The CLI exits with the HTTP status of its last error, of which the system keeps the low byte. */
export function statusOfExit(exitCode: number | undefined): number | undefined {
  return exitCode !== undefined && exitCode >= 144 && exitCode < 255 ? exitCode + 256 : undefined;
}

const RETRY = /^Attempt \d+ failed(?: with (?:status )?(\d\d\d|5xx))?(.*)/;

/** It retries only what may pass, though in the words of a spent quota, so the words count for little. */
export function retryOf(line: string, now: number): Extract<AgentEvent, { type: 'retry' }> | undefined {
  const [isRetry, status, rest = ''] = RETRY.exec(line) ?? [];
  if (!isRetry) return undefined;
  const isLimit = status ? status.startsWith('4') : rest.startsWith(':');
  const isNetwork = !status && classify({ text: rest, now }).cause === 'network';
  const failure = classify({ text: line, typed: isNetwork ? 'network' : isLimit ? 'rate_limit' : 'server', now });
  return { type: 'retry', failure, delay_ms: Number(/Retrying after (\d{1,5})ms/.exec(rest)?.[1]) || undefined };
}
