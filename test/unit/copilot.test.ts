import { join } from 'node:path';
import { expect, test } from 'vitest';
import { adapter } from '../../src/adapters/copilot/index.js';
import { NOW, replay } from '../support/replay.js';

const result = (exitCode) => ({ type: 'result', sessionId: 's', exitCode });
const error = (errorType, errorCode, message = 'Sorry', statusCode = undefined) => ({
  type: 'session.error',
  data: { errorType, errorCode, message, statusCode },
});
const message = (content, more) => ({ type: 'assistant.message', data: { content, ...more } });
const after = (hours) => new Date(NOW + hours * 3_600_000).toISOString();

test.each([
  [['rate_limit', 'user_weekly_rate_limited', 'Please try again in 58 hours.'], 'usage_limit', after(58)],
  [
    ['rate_limit', 'user_weekly_rate_limited', 'Wait for your limit to reset on April 20, 2027 at 2:00 AM'],
    'usage_limit',
    new Date(2027, 3, 20, 2).toISOString(),
  ],
  [['rate_limit', 'user_global_rate_limited', 'Please try again in 3 hours.'], 'usage_limit', after(3)],
  [['rate_limit', 'user_model_rate_limited', 'Please try again in 30 minutes.'], 'rate_limit', after(0.5)],
  [['rate_limit', 'integration_rate_limited'], 'rate_limit'],
  [['rate_limit', 'rate_limited'], 'rate_limit'],
  [['authentication'], 'auth'],
  [['authorization'], 'auth'],
  [['authentication', undefined, 'Insufficient balance', 401], 'billing'],
  [['quota', 'quota_exceeded', 'You have exceeded your monthly quota', 402], 'billing'],
  [['quota', 'session_quota_exceeded'], 'billing'],
  [['quota', 'billing_not_configured'], 'billing'],
  [['query', undefined, 'Sorry', 503], 'server'],
  [['query', undefined, 'Could not connect to local model provider'], 'network'],
  [['context_limit'], 'exit'],
])('%j', (fields, cause, reset_at) => {
  const { failure } = replay('copilot', [error(...fields), result(1)]);
  expect([failure.cause, failure.reset_at]).toEqual([cause, reset_at]);
});

test('takes the reset time from the offer to change the model', () => {
  const offer = { type: 'auto_mode_switch.requested', data: { retryAfterSeconds: 7200 } };
  const { failure } = replay('copilot', [error('rate_limit', 'user_weekly_rate_limited'), offer, result(1)]);
  expect([failure.cause, failure.reset_at]).toEqual(['usage_limit', after(2)]);
});

test('the advice to log in does not hide a rate limit', () => {
  const stderr = ['Error: Authentication token found but could not be validated.', 'API rate limit exceeded'];
  expect([stderr, stderr.slice(0, 1)].map((lines) => replay('copilot', [], { stderr: lines }).failure.cause)).toEqual([
    'rate_limit',
    'auth',
  ]);
});

test("a sub-agent's words and errors are not the task's", () => {
  const others = [message('Mine'), error('quota')].map((event) => ({ ...event, agentId: 'a' }));
  const { phase, reading } = replay('copilot', [message('Done.'), ...others, result(0)]);
  expect([phase, reading.final.answer]).toEqual(['completed', 'Done.']);
});

const streamed = (deltaContent, outcome) => [
  { type: 'model.call_start' },
  { type: 'assistant.message_delta', data: { deltaContent } },
  { type: 'model.call_finished', data: { outcome } },
];
const TURN_END = { type: 'assistant.turn_end' };

test.each([
  ['a response in two messages', [message('One.'), message('Two.')], 'One.\n\nTwo.'],
  ['an empty last message', [message('One.'), message('')], 'One.'],
  ['commentary', [message('Hm.', { phase: 'commentary' }), message('Two.')], 'Two.'],
  ['two responses', [...streamed('One.', 'success'), message('One.'), TURN_END, message('Two.')], 'Two.'],
  ['a response that was cut off', [...streamed('One, ', 'success'), TURN_END, message('two.')], 'One, two.'],
  ['a response that broke', [...streamed('On', 'error'), TURN_END, message('One.')], 'One.'],
])('the answer after %s', (_, events, answer) => {
  expect(replay('copilot', [...events, result(0)]).reading.final.answer).toBe(answer);
});

test('adds up the tokens of all models in the report', () => {
  const usage = { inputTokens: 100, outputTokens: 10, cacheReadTokens: 40 };
  const report = JSON.stringify({ modelMetrics: { one: { usage }, two: { usage } } });
  expect(replay('copilot', [message('Done.'), result(0)], { report }).reading.totals).toEqual({
    input_tokens: 200,
    cached_input_tokens: 80,
    output_tokens: 20,
  });
});

test("below full it keeps the user's login and denied URLs, with the token in no file", () => {
  const own = {
    [join('/home', '.copilot', 'config.json')]: `// Managed\n${JSON.stringify({
      lastLoggedInUser: { host: 'https://github.com', login: 'ann' },
      copilotTokens: { 'https://github.com:ann': 'the-token' },
      trustedFolders: ['/project'],
    })}`,
    [join('/home', '.copilot', 'settings.json')]: '{"deniedUrls":["example.com"],"disableAllHooks":true}',
  };
  const { args, env, files } = adapter.invoke({
    request: { access: 'edit', cwd: '/project', options: {} },
    attachments: [],
    scratch: '/scratch',
    surroundings: { env: {}, home: '/home', exists: () => false, read: (path) => own[path] },
  });
  expect(files).toEqual({
    'home/config.json': '{"lastLoggedInUser":{"host":"https://github.com","login":"ann"}}',
    'home/settings.json': '{"deniedUrls":["example.com"]}',
  });
  expect([env.COPILOT_GITHUB_TOKEN, args.includes('--disable-builtin-mcps')]).toEqual(['the-token', true]);
});
