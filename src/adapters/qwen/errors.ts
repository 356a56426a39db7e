import type { Cause, Failure } from '../../model/failure.js';
import { classify } from '../classify.js';

/** It adds this advice to any 429, and the advice speaks of quotas. */
const ADVICE =
  /\s*(Possible quota limitations|Please wait and try again later|Please retry after the reset time)[^\]]*/;
const STATUS = /\[API Error: (?:Error: )?([45]\d\d)\b|\(Status: ([45]\d\d)\)|^(?:HTTP )?([45]\d\d)(?::| status code)/;

const OWN_WORDINGS: [RegExp, Cause][] = [
  [/Quota exhausted:|quota.{0,200}(exhausted|exceeded).{0,200}(will reset|reset at)/is, 'usage_limit'],
  [/No auth type is selected|OAuth (credentials expired|free tier)|credentials (have )?expired/i, 'auth'],
  [/^Reached max session turns/, 'max_turns'],
  [/Session Id \S+ already exists/i, 'session'],
  [/\[API Error: (terminated|socket hang up)|UND_ERR_/, 'network'],
];

/** The text that stands for an API error begins so, or ends so after a part of an answer. */
export function errorWithin(text: string): string | undefined {
  if (/^\s*(\[API Error: |Quota exhausted: )/.test(text)) return text.trim();
  const start = text.endsWith(']') ? text.lastIndexOf('[API Error: ') : -1;
  // After a space it is part of the model's sentence.
  return start === -1 || /[ `"']/.test(text[start - 1] ?? '') ? undefined : text.slice(start);
}

export function failureOf(message: string, now: number): Failure {
  const text = message.slice(0, 4000).replace(ADVICE, '');
  const status = STATUS.exec(text)?.slice(1).find(Boolean);
  const typed = OWN_WORDINGS.find(([pattern]) => pattern.test(text))?.[1];
  return classify({ text, status: status ? Number(status) : undefined, typed, now });
}
