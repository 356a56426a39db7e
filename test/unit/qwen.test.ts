import { expect, test } from 'vitest';
import { textSoFar } from '../../src/model/reading.js';
import { replay } from '../support/replay.js';

const failed = (message) => ({ type: 'result', subtype: 'error_during_execution', is_error: true, error: { message } });
const succeeded = (result) => ({ type: 'result', subtype: 'success', is_error: false, result });
const said = (text, output_tokens) => ({
  type: 'assistant',
  message: { content: [{ type: 'text', text }], usage: { output_tokens } },
});
const logged = (status) => `[log_1a] post http://host/v1 failed with status ${status} in 3ms - retrying, 3 attempts`;
const QUOTA = 'Quota exhausted: Your quota has been exhausted. It will reset at 08-12 10:12:00 UTC.';

test.each([
  ['No auth type is selected. Please configure an auth type', 'auth'],
  ['Qwen OAuth credentials expired. Please use /auth', 'auth'],
  ['Qwen OAuth free tier was discontinued on 2026-04-15', 'auth'],
  ['Missing API key for OpenAI-compatible auth.', 'auth'],
  ['[API Error: 403 No]', 'auth'],
  ['[API Error: 402 No]', 'billing'],
  ['[API Error: 429 Free allocated quota exceeded.]', 'billing'],
  ['[API Error: 429 Later]\nPossible quota limitations in place. Quota exceeded?', 'rate_limit'],
  ['[API Error: 503 Later]', 'server'],
  ['[API Error: terminated (cause: UND_ERR_SOCKET: other side closed)]', 'network'],
  ['[API Error: Connection error.]', 'network'],
  [QUOTA, 'usage_limit'],
])('%s is %s', (message, cause) => {
  expect(replay('qwen', [failed(message)]).failure.cause).toBe(cause);
});

test('an error in a successful result fails the task, unless the model wrote it', () => {
  const phases = [[], [said(QUOTA, 0)], [said(QUOTA, 9)]].map((before) => {
    const { phase, failure } = replay('qwen', [...before, succeeded(QUOTA)], { exitCode: 0 });
    return failure?.reset_at ?? phase;
  });
  expect(phases).toEqual(['2027-08-12T10:12:00.000Z', '2027-08-12T10:12:00.000Z', 'completed']);
});

test("an error's text is no answer, streamed or whole", () => {
  const text = '[API Error: 401 No]';
  const delta = { type: 'stream_event', event: { type: 'content_block_delta', delta: { text } } };
  const { reading } = replay('qwen', [delta, said(text, 0), failed(text)]);
  expect([reading.answered, textSoFar(reading)]).toEqual([false, '']);
});

test("the SDK's log shows retries, and stderr says why", () => {
  const stderr = ['Retrying in 60s (attempt 1/10): [API Error: 429 insufficient_quota]'];
  const runs = [
    replay('qwen', [logged(500)]),
    replay('qwen', [logged(429)]),
    replay('qwen', [logged(429)], { stderr }),
  ];
  expect(runs.map(({ reading }) => reading.retries.last.cause)).toEqual(['server', 'rate_limit', 'billing']);
});

test('a structured result is the answer', () => {
  const { reading } = replay('qwen', [{ ...succeeded('Here'), structured_result: ['a'] }]);
  expect(reading.final.answer).toBe('["a"]');
});

test('an answer that ends by quoting an error is an answer, also from a server that gives no usage', () => {
  const result = 'The log ends with [API Error: 401 Unauthorized]';
  const events = [
    { type: 'assistant', message: { content: [{ type: 'text', text: result }] } },
    { type: 'result', subtype: 'success', result },
  ];
  expect(replay('qwen', events, { exitCode: 0 }).phase).toBe('completed');
});
