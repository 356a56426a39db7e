import { expect, test } from 'vitest';
import { NOW, replay } from '../support/replay.js';

const init = { type: 'init', session_id: 's' };
const answer = { type: 'message', role: 'assistant', content: 'Done.' };
const failing = (text, type = 'Error') => ({
  type: 'result',
  status: 'error',
  error: { type, message: `[API Error: ${text}]` },
});
const logged = (error) => [`Error when talking to Gemini API Full report available at: /tmp/a.json ${error}`];
const after = (ms) => new Date(NOW + ms).toISOString();
const QUOTA = 'You exceeded your current quota, please check your plan and billing details.';

test.each([
  ['You have exhausted your capacity on this model. Your quota will reset after 5s.', {}, 'usage_limit', after(5000)],
  ['Your quota will reset after 2h3m4s.', { type: 'TerminalQuotaError' }, 'usage_limit', after(7_384_000)],
  ['Your quota will reset after 5s.', { type: 'RetryableQuotaError' }, 'rate_limit', after(5000)],
  [QUOTA, { stderr: logged('TerminalQuotaError: No'), exitCode: 173 }, 'usage_limit'],
  [`${QUOTA} limit: 15 Please retry in 30s.`, { exitCode: 173 }, 'rate_limit', after(30_000)],
  ['RESOURCE_EXHAUSTED', {}, 'rate_limit'],
  ['INSUFFICIENT_G1_CREDITS_BALANCE', { type: 'TerminalQuotaError' }, 'billing'],
  ['Your project has exceeded its monthly spending cap.', { exitCode: 173 }, 'billing'],
  [`${QUOTA} Metric: requests_per_day, limit: 0.`, { type: 'TerminalQuotaError' }, 'billing'],
  ['Your account is not eligible', { type: 'IneligibleTierError' }, 'billing'],
  ['No capacity available for model gemini-3-pro', { exitCode: 173 }, 'server'],
  ['Not for you', { exitCode: 147 }, 'auth'],
  ['Not for you', { stderr: logged('_ApiError: {"error":{"code":403}}') }, 'auth'],
  ['Try later', { exitCode: 247 }, 'server'],
  ['Requested entity was not found.', { stderr: logged('ModelNotFoundError: No') }, 'model'],
  ['exception TypeError: fetch failed sending request', {}, 'network'],
  ['Too many', { type: 'FatalTurnLimitedError', exitCode: 53 }, 'max_turns'],
])('%s, with %j', (text, { type, ...ending }, cause, reset_at) => {
  const { failure } = replay('gemini', [init, failing(text, type)], ending);
  expect([failure.cause, failure.reset_at]).toEqual([cause, reset_at]);
});

test.each([
  ['Please set an Auth method in your settings', 41, 'auth'],
  ['Error authenticating: Manual authorization is required but the current session is non-interactive.', 41, 'auth'],
  ['Something new about the login', 41, 'auth'],
  ['Error authenticating: IneligibleTierError: Your account is not eligible', 41, 'billing'],
  ['Error resuming session: Invalid session identifier "x".', 42, 'session'],
  ['Gemini CLI is not running in a trusted directory.', 55, 'exit'],
])('at start-up: %s', (line, exitCode, cause) => {
  expect(replay('gemini', [], { stderr: [line], exitCode }).failure.cause).toBe(cause);
});

test('a question about the browser ends the run', () => {
  const { reading } = replay('gemini', ['Opening authentication page in your browser. Do you want to continue?']);
  expect(reading.final.failure.cause).toBe('auth');
});

test('a routine retry in the words of a spent quota is only a rate limit', () => {
  const stderr = ['Attempt 1 failed: You have exhausted your capacity on this model.. Retrying after 5200ms...'];
  const { retries } = replay('gemini', [init], { stderr }).reading;
  expect([retries.last.cause, retries.delay_ms]).toEqual(['rate_limit', 5200]);
});

test('failed connections do not undo an answer', () => {
  const stderr = [1, 2].map((n) => `Attempt ${n} failed. Retrying with backoff... TypeError: fetch failed`);
  expect(replay('gemini', [init, answer, { type: 'result', status: 'success' }], { stderr }).phase).toBe('completed');
});

test('a run that it stopped for a loop has failed, unless the model went on to answer', () => {
  const loop = { type: 'error', severity: 'warning', message: 'Loop detected, stopping execution' };
  const failureAfter = (...events) =>
    replay('gemini', [init, ...events, { type: 'result', status: 'success' }], { exitCode: 0 }).failure;
  expect([failureAfter(answer, loop), failureAfter(loop, answer)]).toEqual([
    { cause: 'exit', detail: loop.message },
    undefined,
  ]);
});

test("the model's thoughts count as output", () => {
  const stats = { total_tokens: 610, input_tokens: 100, output_tokens: 10, cached: 40 };
  const { reading } = replay('gemini', [init, answer, { type: 'result', status: 'success', stats }], { exitCode: 0 });
  expect(reading.usage).toEqual({ input_tokens: 100, cached_input_tokens: 40, output_tokens: 510 });
});
