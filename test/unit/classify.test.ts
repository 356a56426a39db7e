import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { classify, FALLBACK_RULES, TELLING_RULES } from '../../src/adapters/classify.js';
import { failureOf } from '../../src/adapters/qwen/errors.js';
import { parseResetTime } from '../../src/adapters/reset-time.js';
import { NOW, replay } from '../support/replay.js';

test.each([...TELLING_RULES, ...FALLBACK_RULES])('the sample "$sample" is $cause', ({ pattern, sample, cause }) => {
  expect(sample).toMatch(pattern);
  expect(classify({ text: sample, now: NOW }).cause).toBe(cause);
});

describe('codex', () => {
  test.each([
    ['usage_limit', "You've hit your usage limit for gpt-6. Try again later."],
    ['usage_limit', 'You’ve hit your usage limit. Upgrade to Plus to continue using Codex, or try again at 12:16 PM.'],
    ['billing', 'Your workspace is out of credits. Add credits to continue.'],
    ['billing', 'You hit your spend cap set by the owner of your workspace.'],
    ['billing', 'To use Codex with your ChatGPT plan, upgrade to Plus: https://example.com'],
    ['billing', 'unexpected status 401 Unauthorized: Insufficient balance'],
    ['auth', 'Your access token could not be refreshed because your refresh token was already used.'],
    ['auth', 'Your authentication session could not be refreshed automatically.'],
    ['auth', 'unexpected status 403 Forbidden: <html>rate limit your scripts</html>'],
    ['auth', 'unexpected status 401 Unauthorized: Missing bearer, url: http://127.0.0.1:4290/v1, request id: req-500'],
    ['rate_limit', 'unexpected status 429: You exceeded your rate quota, tokens per minute'],
    ['server', 'unexpected status 503: upstream could not fetch usage limit'],
    ['rate_limit', 'unexpected status 429: Quota exceeded for concurrent requests'],
    ['usage_limit', 'unexpected status 429: Rate limit exceeded: free-models-per-day'],
    ['billing', 'unexpected status 403: Key limit exceeded'],
    ['billing', 'Your balance is insufficient'],
    ['exit', 'reasoning.effort for this model is not supported'],
    ['server', 'Selected model is at capacity. Please try a different model.'],
    ['server', 'unexpected status 502 Bad Gateway: connection refused by upstream'],
    ['rate_limit', 'stream disconnected before completion: Rate limit reached for gpt-5 on tokens per min.'],
    ['network', 'stream disconnected before completion: error sending request for url (http://127.0.0.1:401/v1)'],
    ['model', '{"detail":"The \'o9\' model is not supported when using Codex with a ChatGPT account."}'],
    ['exit', 'Codex ran out of room in the context window.'],
  ])('%s: %s', (cause, message) => {
    expect(replay('codex', [{ type: 'turn.failed', error: { message } }]).failure).toMatchObject({
      cause,
      detail: message,
    });
  });

  test('commentary before a tool call is not an answer', () => {
    const events = [
      { type: 'item.completed', item: { type: 'agent_message', text: 'Let me look.' } },
      { type: 'item.started', item: { type: 'command_execution', command: 'ls' } },
      { type: 'turn.completed' },
    ];
    expect(replay('codex', events).failure.cause).toBe('no_result');
  });

  test("its log lines are no evidence, as they may be an MCP server's", () => {
    const stderr = ['2027-01-02T14:07:08.4Z ERROR rmcp::transport: 401 Unauthorized'];
    expect(replay('codex', [{ type: 'thread.started' }], { stderr }).failure.cause).toBe('no_result');
  });
});

describe('claude', () => {
  const apiError = (error, result, api_error_status) => [
    { type: 'assistant', error, message: { content: [{ type: 'text', text: result }] } },
    { type: 'result', subtype: 'success', is_error: true, result, api_error_status },
  ];

  test.each([
    ['auth', 'authentication_failed', 'Login expired · Please run /login'],
    ['auth', 'authentication_failed', 'OAuth token revoked'],
    ['auth', 'authentication_failed', 'A wording that nobody has seen'],
    ['auth', 'unknown', 'OAuth session expired'],
    ['usage_limit', 'rate_limit', "You've hit your weekly limit · resets Apr 23 at 4pm (Europe/Paris)", 429],
    ['usage_limit', 'rate_limit', "You've hit your limit", 429],
    ['billing', 'rate_limit', "You're out of extra usage · resets 2pm (Asia/Shanghai)", 429],
    ['billing', 'rate_limit', "You're out of usage credits", 429],
    ['billing', 'billing_error', 'A wording that nobody has seen', 400],
    ['billing', 'unknown', 'API Error: Pay first', 402],
    ['rate_limit', 'rate_limit', 'Server is temporarily limiting requests (not your usage limit)', 429],
    ['server', 'unknown', 'API Error: Repeated 529 errors', 529],
    ['network', 'server_error', 'API Error: Unable to connect to API (ECONNRESET)'],
    ['exit', 'invalid_request', 'Prompt is too long', 400],
  ])('%s: %s, %s', (cause, error, text, status) => {
    const { failure, reading } = replay('claude', apiError(error, text, status));
    expect(failure).toMatchObject({ cause, detail: text });
    expect([reading.answered, reading.lastText]).toEqual([false, '']);
  });

  test.each([
    [{ status: 'allowed_warning' }, 'rate_limit', undefined],
    [{ status: 'allowed', overageStatus: 'rejected' }, 'rate_limit', undefined],
    [{ status: 'rejected', resetsAt: NOW / 1000 + 60 }, 'usage_limit', '2027-01-02T12:01:00.000Z'],
  ])('a 429 after the event %j is %s', (rate_limit_info, cause, reset_at) => {
    const { failure } = replay('claude', [
      { type: 'rate_limit_event', rate_limit_info },
      ...apiError('rate_limit', 'Rejected', 429),
    ]);
    expect([failure.cause, failure.reset_at]).toEqual([cause, reset_at]);
  });

  test('an empty result, as after /clear, is no success; nor is exit 0 after SIGINT', () => {
    expect(replay('claude', [{ type: 'result', subtype: 'success', result: '' }], { exitCode: 0 }).failure.cause).toBe(
      'no_result',
    );
    const aborted = {
      type: 'result',
      subtype: 'error_during_execution',
      is_error: true,
      terminal_reason: 'aborted_streaming',
    };
    expect(replay('claude', [aborted], { exitCode: 0 }).failure.cause).toBe('no_result');
  });
});

test.each([
  ['resets 2pm (Asia/Shanghai)', '2027-01-03T06:00:00.000Z'],
  ['resets 1:44pm (UTC)', '2027-01-02T13:44:00.000Z'],
  ['resets 12am (Asia/Kolkata)', '2027-01-02T18:30:00.000Z'],
  ['resets Apr 23 at 4pm (America/New_York)', '2027-04-23T20:00:00.000Z'],
  ['resets Apr 23, 4:30pm (Europe/Paris)', '2027-04-23T14:30:00.000Z'],
  ['try again at Aug 11th, 2027 2:23 PM.', new Date(2027, 7, 11, 14, 23).toISOString()],
  ['will reset at 2027-09-18 17:03:52 UTC+8', '2027-09-18T09:03:52.000Z'],
  ['will reset at 08-12 10:12:00 UTC', '2027-08-12T10:12:00.000Z'],
  ['try again in 58 hours', '2027-01-04T22:00:00.000Z'],
  ['Try again in 1 day 2 hours and 3 minutes.', '2027-01-03T14:03:00.000Z'],
  ['quota will reset after 1h2m5s', '2027-01-02T13:02:05.000Z'],
  ['try again at 2027-01-05T10:00:00+08:00', '2027-01-05T02:00:00.000Z'],
  ['will reset at 2027-01-05 10:00 UTC+05:30', '2027-01-05T04:30:00.000Z'],
  ['reset at 3pm PST', '2027-01-02T23:00:00.000Z'],
  ['reset at 3pm IST', undefined],
  ['resets Mon 9am (UTC)', '2027-01-04T09:00:00.000Z'],
  ['resets tomorrow at 9am UTC', '2027-01-03T09:00:00.000Z'],
  ['try again in about 1 week', '2027-01-09T12:00:00.000Z'],
  ['regain access on 2027-02-01 at 00:00 UTC', '2027-02-01T00:00:00.000Z'],
  ['usage limit reached|1799000000', '2027-01-03T18:13:20.000Z'],
  ['try again later', undefined],
  ['resets 2pm (Mars/Olympus)', undefined],
  ['retry 3 times', undefined],
])('"%s" resets at %s', (text, moment) => {
  expect(parseResetTime(text, NOW)).toBe(moment);
});

test.skipIf(process.platform === 'win32')("a time with no zone is this machine's, however TZ is spelt", () => {
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv('TZ', 'JST-9');
  expect(parseResetTime('resets 2pm', Date.parse('2027-01-01T00:00Z'))).toBe('2027-01-01T05:00:00.000Z');
});

test('the status of an error that Qwen retries is found in each of its wordings', () => {
  const causes = ['402 status code (no body)', 'HTTP 401: Nope'].map((text) => failureOf(text, NOW).cause);
  expect(causes).toEqual(['billing', 'auth']);
});
