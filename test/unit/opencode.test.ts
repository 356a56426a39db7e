import { join } from 'node:path';
import { expect, test } from 'vitest';
import { adapter } from '../../src/adapters/opencode/index.js';
import { read } from '../../src/adapters/opencode/stream.js';
import { NOW, replay } from '../support/replay.js';

const inHours = (hours) => new Date(NOW + hours * 3_600_000).toISOString();
const apiError = (statusCode, message, more) => ({
  type: 'error',
  error: { name: 'APIError', data: { message, statusCode, ...more } },
});
const body = (type) => ({
  responseBody: JSON.stringify({ error: { type } }),
  responseHeaders: { 'retry-after': '7200' },
});
const logged = (fields) => `timestamp=2027-01-02T12:00:00.000Z level=ERROR run=1 ${fields}`;
const streamError = (text, small = false) =>
  logged(`message="stream error" session.id=ses_1 small=${small} error.error="AI_APICallError: ${text}"`);
const step = (text, reason = 'stop', more = {}) => [
  { type: 'step_start' },
  { type: 'text', timestamp: NOW + 1, part: { text } },
  { type: 'step_finish', part: { reason, ...more } },
];

test.each([
  [apiError(401, 'Insufficient balance'), { cause: 'billing' }],
  [apiError(429, 'No', body('insufficient_quota')), { cause: 'billing' }],
  [apiError(429, 'No', body('GoUsageLimitError')), { cause: 'usage_limit', reset_at: inHours(2) }],
  [apiError(429, 'Rate limit exceeded', body('FreeUsageLimitError')), { cause: 'usage_limit', reset_at: inHours(2) }],
  [apiError(429, 'No', body('other')), { cause: 'rate_limit', reset_at: inHours(2) }],
  [apiError(403, 'No'), { cause: 'auth' }],
  [apiError(503, 'No'), { cause: 'server' }],
  [
    { type: 'error', error: { name: 'UnknownError', data: { message: 'Token refresh failed: 401' } } },
    { cause: 'auth' },
  ],
  [{ type: 'error', error: { name: 'ProviderAuthError', data: { message: 'No' } } }, { cause: 'auth' }],
  [{ type: 'error', errorType: 'RateLimit', message: 'Too many requests' }, { cause: 'rate_limit' }],
])('%j fails as %j', (event, failure) => {
  expect(replay('opencode', [...step('So far', 'tool-calls'), event], { exitCode: 0 }).failure).toMatchObject(failure);
});

test.each([
  ['Monthly usage limit reached. It will reset in 1 day 2 hours.', { cause: 'usage_limit', reset_at: inHours(26) }],
  ['Rate limit exceeded', { cause: 'rate_limit' }],
  ['Cannot connect to API: ENOTFOUND', { cause: 'network' }],
  ['Oops', { cause: 'server' }],
])('"%s" in the log is a retry', (text, last) => {
  const { reading } = replay('opencode', [], { stderr: [streamError(text)] });
  expect(reading).toMatchObject({ retries: { last }, started: { session_id: 'ses_1' } });
});

test("neither a side request's error nor one that the model has got past is a retry", () => {
  const text = 'Insufficient balance';
  expect(replay('opencode', [], { stderr: [streamError(text, true)] }).reading.retries).toBeUndefined();
  expect(replay('opencode', step('Hi'), { stderr: [streamError(text)] }).reading.retries).toBeUndefined();
});

test('an unexpected error is explained by the log, whichever is read first', () => {
  const out = JSON.stringify({
    type: 'error',
    error: { name: 'UnknownError', data: { message: 'Unexpected server error', ref: 'e' } },
  });
  const log = logged('message=failed ref=e error="ProviderModelNotFoundError: Model not found: a/b."');
  const reader = read({ options: {} }, () => NOW);
  expect([...reader.stderr(log), ...reader.stdout(out)].at(-1).failure.cause).toBe('model');
  expect(replay('opencode', [out], { stderr: [log] }).failure.cause).toBe('model');
});

test('the answer comes after an overflow and its summary, and usage is summed', () => {
  const spent = { cost: 0.5, tokens: { input: 10, output: 2, reasoning: 1, cache: { read: 5, write: 3 } } };
  const overflow = { type: 'error', error: { name: 'ContextOverflowError' } };
  const { phase, reading } = replay('opencode', [
    overflow,
    ...step('Summary', 'stop', spent),
    ...step('Done.', 'stop', spent),
  ]);
  expect([phase, reading.final.answer]).toEqual(['completed', 'Done.']);
  expect(reading.usage).toEqual({ input_tokens: 36, cached_input_tokens: 10, output_tokens: 6, cost_usd: 1 });
});

const around = (env, files = {}) => ({
  env,
  home: '/home',
  temp: '/tmp',
  projectFolders: ['/a/project'],
  inRepository: false,
  exists: () => false,
  read: (path) => Object.entries(files).find(([name]) => join(name) === path)?.[1],
});
const KEYS = { OPENAI_API_KEY: 'a', GEMINI_API_KEY: 'b', DEEPSEEK_API_KEY: 'c' };
const USER = '/home/.config/opencode/opencode.jsonc';
const OWN_PROVIDER = '{"model": "own/m", "provider": {"own": {"options": {"apiKey": "{env:OPENAI_API_KEY}"}}}}';

test.each([
  [{}, {}, Object.keys(KEYS)],
  [{ model: 'google/gemini' }, { [USER]: '{"model": "deepseek/chat"}' }, ['GEMINI_API_KEY']],
  [{}, { [USER]: '{"model": "deepseek/chat", // cheap\n}' }, ['DEEPSEEK_API_KEY']],
  [{ own_agent: 'owl' }, { [USER]: '{"model": "deepseek/chat"}' }, Object.keys(KEYS)],
  [{}, { [USER]: OWN_PROVIDER }, ['OPENAI_API_KEY']],
  [{}, { '/a/project/opencode.json': OWN_PROVIDER }, []],
])('with %j and %j it gets the keys %j', (options, files, keys) => {
  expect(adapter.credentials(options, around({ ...KEYS, GH_TOKEN: 'd' }, files))).toEqual(keys);
});

test("the user's inline config is merged with ours, and is in no file", () => {
  const own =
    '{"plugin": ["p"], "permission": "ask", "provider": {"a": {"options": {"apiKey": "x//secret"}}}, /* mine */}';
  const surroundings = around({ OPENCODE_CONFIG_CONTENT: own });
  const request = { cwd: '/a/project', access: 'read', options: {} };
  const { env, files, args } = adapter.invoke({ request, attachments: [], scratch: '/s', surroundings });
  expect(JSON.parse(env.OPENCODE_CONFIG_CONTENT)).toMatchObject({
    plugin: ['p', expect.stringMatching(/guard\.js$/)],
    permission: { '*': 'ask', edit: 'deny' },
    provider: { a: { options: { apiKey: 'x//secret' } } },
  });
  expect(JSON.stringify([files, args])).not.toContain('secret');
});

test.each([
  [{}, around({ OPENCODE_CONFIG_CONTENT: '{' }), 'not valid JSON'],
  [{ allowed_tools: ['Read(src/*)'] }, around({}), 'cannot honour'],
  [{}, around({}, { '/a/opencode.json': '{"plugin": ["p"]}' }), 'plugins'],
  [{}, around({}, { '/a/project/.opencode/opencode.jsonc': '{"plugins": ["p"],}' }), 'plugins'],
])('refusal %#', (options, surroundings, words) => {
  expect(() => adapter.check({ access: 'read', options }, surroundings)).toThrow(words);
});
