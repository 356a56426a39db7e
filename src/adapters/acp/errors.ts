import type { Cause, Failure } from '../../model/failure.js';
import { classify } from '../classify.js';
import { asText, type Json, numberOf, objectOf, textOf } from '../json.js';

const AUTH_REQUIRED = -32000;
const METHOD_NOT_FOUND = -32601;

const CAUSE_OF_STAGE = new Map<unknown, Cause>([
  ['session', 'session'],
  ['model', 'model'],
]);

const STOPS = new Map<unknown, Failure>([
  ['max_turn_requests', { cause: 'max_turns', detail: 'The agent reached its own cap on model requests' }],
  ['max_tokens', { cause: 'no_result', detail: "The agent reached the model's limit on tokens" }],
  ['refusal', { cause: 'no_result', detail: 'The model refused to go on' }],
  ['cancelled', { cause: 'no_result', detail: 'The agent cancelled its turn' }],
]);

export function failureOfStop(reason: unknown): Failure | undefined {
  if (reason === 'end_turn') return undefined;
  return STOPS.get(reason) ?? { cause: 'no_result', detail: `The agent stopped: ${asText(reason).slice(0, 100)}` };
}

export function failureOfError({ stage, code, message, data }: Json, now: number): Failure {
  // The message is often just "Internal error", and the reason is in the data.
  const text = [textOf(message) ?? 'The agent reported an error', asText(data ?? '')].filter(Boolean).join(' ');
  const { status, statusCode } = objectOf(data);
  // Some agents give the HTTP status as the code.
  const http = [status, statusCode, code].map(numberOf).find((number = 0) => number >= 400 && number < 600);
  const typed = code === undefined ? (CAUSE_OF_STAGE.get(stage) ?? 'incompatible') : undefined;
  const failure = classify({ text, status: http, typed, now });
  if (failure.cause !== 'exit' || failure.transient) return failure;
  // Last, since this is also the code that JSON-RPC libraries give to any error.
  if (code === AUTH_REQUIRED) return { ...failure, cause: 'auth' };
  return { ...failure, cause: CAUSE_OF_STAGE.get(stage) ?? (code === METHOD_NOT_FOUND ? 'incompatible' : 'exit') };
}
