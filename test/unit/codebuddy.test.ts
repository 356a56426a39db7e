import { expect, test } from 'vitest';
import { replay } from '../support/replay.js';

const failed = (text, info) => ({
  type: 'result',
  subtype: 'error_during_execution',
  is_error: true,
  errors: [text],
  errors_info: info && [{ details: text, ...info }],
});
const failureOf = (text, info) => replay('codebuddy', [failed(text, info)], { exitCode: 0 }).failure;
const message = (content, more) => ({ type: 'assistant', message: { content: [content] }, ...more });

test.each([
  ['usage_limit', [6000, 6004, 6008, 6023, 14003]],
  ['rate_limit', [10105]],
  ['auth', [14015, 11140, 11142]],
  ['billing', [14001, 14002, 14012, 14013, 14014, 14016, 14017, 14018, 14022, 14023, 14024]],
])('%s is told by its code, in any language', (cause, codes) => {
  const causes = codes.map((code) => failureOf('429 请求失败', { status: 429, code, category: 'quota' }).cause);
  expect(causes).toEqual(codes.map(() => cause));
});

test.each([
  ['Authentication required. Please use /login command', undefined, 'auth'],
  ['403 No', { status: 403, code: 0, category: 'custom_model_auth' }, 'auth'],
  ['401 Insufficient balance', { status: 401, code: 0, category: 'custom_model_auth' }, 'billing'],
  ['402 No', undefined, 'billing'],
  ['429 Later', { status: 429, code: 0, category: 'quota' }, 'rate_limit'],
  ['额度已用尽', { category: 'quota' }, 'usage_limit'],
  ['502 连接被拒绝', { status: 502, code: 3002, category: 'network' }, 'network'],
  ['aborted', { code: 'ECONNRESET', category: 'network' }, 'network'],
  ['503 Later', { status: 503, code: 0, category: 'network' }, 'server'],
  ['出错了', { category: 'model_service' }, 'server'],
  ['Max turns (30) exceeded', undefined, 'max_turns'],
  ['Tool Agent not found in agent cli.', undefined, 'exit'],
])('%s %j is %s', (text, info, cause) => {
  expect(failureOf(text, info).cause).toBe(cause);
});

test('a reset time keeps its zone', () => {
  const failure = failureOf('429 It will reset at 2027-09-18 17:03:52 UTC+8', { status: 429, code: 6004 });
  expect(failure).toMatchObject({ cause: 'usage_limit', reset_at: '2027-09-18T09:03:52.000Z' });
});

test("an error's text is no answer, but a model's is, even where the server counts no tokens", () => {
  const text = { type: 'text', text: '401 Unauthorized' };
  const answered = [{}, { _messageId: 'm1' }].map(
    (more) => replay('codebuddy', [message(text, more)]).reading.answered,
  );
  expect(answered).toEqual([false, true]);
});

test('structured output is the answer', () => {
  const result = { type: 'result', subtype: 'success', result: '', structured_output: { a: 1 } };
  expect(replay('codebuddy', [result]).reading.final.answer).toBe('{"a":1}');
});

test("a hook's refusal is a denial even without its reason, and a command's output is none", () => {
  const call = message({ type: 'tool_use', id: 'c', name: 'Bash', input: { command: 'ls' } });
  const denied = (content) => {
    const block = { type: 'tool_result', tool_use_id: 'c', is_error: true, content };
    return replay('codebuddy', [call, { type: 'user', message: { content: [block] } }]).reading.denied;
  };
  const words = 'Error: Permission to use Bash has been denied';
  const unexplained = 'Error: PreToolUse:Bash hook blocked this tool call: No stderr output';
  const denial = [{ tool: 'Bash', input: 'ls', allow: '--allow-command ls' }];
  expect([words, unexplained, `Stdout: ${words}`].map(denied)).toEqual([denial, denial, []]);
});
