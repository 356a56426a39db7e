import type { Cause, Failure } from '../../model/failure.js';
import { classify } from '../classify.js';
import { type Json, numberOf, objectOf, parseObject, textOf } from '../json.js';
import { isoTime } from '../reset-time.js';
import { SIGNS } from './signs.js';

const CAUSE_OF_NAME = new Map<unknown, Cause>([
  ['ProviderAuthError', 'auth'],
  ['ProviderModelNotFoundError', 'model'],
  ['MessageAbortedError', 'no_result'],
  ['MessageOutputLengthError', 'no_result'],
]);

const LOGIN_FAILED = /token refresh failed(?!: 5\d\d)|api key is missing|AI_LoadAPIKeyError/i;
/** The suggestions come from the catalogue when the provider is not set up. */
const SUGGESTS_ITSELF = /Model not found: [^/\s]+\/(\S+)\. Did you mean: (?:\S+, )*\1[,?]/;

/** From an `error` event. */
export function failureOfError(error: Json, now: number): Failure {
  const data = objectOf(error.data);
  const message = textOf(data.message) ?? textOf(error.message) ?? textOf(error.name) ?? 'The CLI reported an error';
  const whole = parseObject(textOf(data.responseBody) ?? '');
  const body = { ...whole, ...objectOf(whole.error) };
  // A spent balance or plan may show only in these.
  const codes = [
    ...new Set([body.type, body.code, body.name, body.message].flatMap((code) => textOf(code) ?? [])),
  ].filter((code) => code !== 'error' && !message.includes(code));
  const text = codes.length > 0 ? `${message} (${codes.join(', ')})` : message;
  const failure = failureOfText(text, now, numberOf(data.statusCode), CAUSE_OF_NAME.get(error.name));
  const seconds = Number(textOf(objectOf(data.responseHeaders)['retry-after']));
  const isTimed = failure.cause === 'usage_limit' || failure.cause === 'rate_limit';
  return isTimed && seconds > 0 ? { ...failure, reset_at: isoTime(now + seconds * 1000) } : failure;
}

export function failureOfText(text: string, now: number, status?: number, typed?: Cause): Failure {
  if (text.includes(SIGNS.unguarded)) {
    const detail = 'OpenCode did not load the plugin that enforces the access, so nothing was run';
    return { cause: 'exit', detail, action: 'Unset OPENCODE_PURE, or install the tested version; then: {resume}' };
  }
  if (text.includes(SIGNS.elsewhere)) {
    const detail = 'OpenCode can continue a session only in the folder where it began';
    return { cause: 'session', detail, action: 'Run it again with that folder as --cwd' };
  }
  const start = text.slice(0, 1000);
  const cause =
    LOGIN_FAILED.test(start) || SUGGESTS_ITSELF.test(start)
      ? 'auth'
      : /(Go|Free)UsageLimitError|free (usage|limit) (exceeded|reached)|^Subscribe to OpenCode Go/i.test(start)
        ? 'usage_limit'
        : undefined;
  return classify({ text, status, typed: typed ?? cause, now });
}
