import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { updatedCall } from '../../src/acp/calls.js';
import { decide } from '../../src/acp/permissions.js';
import { NOW, replay } from '../support/replay.js';

const root = mkdtempSync(join(tmpdir(), 'subagent-acp-'));
const cwd = join(root, 'work');
for (const folder of ['work/.git', 'work/a/b', 'outside/deep', 'added'])
  mkdirSync(join(root, folder), { recursive: true });
const links = { out: 'outside/deep', in: 'work/a/b', git: 'work/.git', dangling: 'outside/none' };
for (const [name, target] of Object.entries(links)) symlinkSync(join(root, target), join(cwd, name), 'junction');
afterAll(() => rmSync(root, { recursive: true }));

const OPTIONS = ['allow_always', 'allow_once', 'reject_always', 'reject_once'].map((kind) => ({
  kind,
  optionId: kind,
}));
const answer = (toolCall, access, options = OPTIONS) =>
  decide(updatedCall(undefined, toolCall), options, {
    access,
    cwd,
    writable: [cwd, join(root, 'added')],
    allow_command: ['npm test', 'make a && make b'],
  }).response.outcome;
const at = (kind, ...paths) => ({ kind, locations: paths.map((path) => ({ path })) });
const run = (command, more) => ({ kind: 'execute', rawInput: { command, ...more } });

const FROM_EDIT = [
  ...[join(cwd, 'new/file'), 'a/../b', 'in/x', '../added/x', '.gitignore', '..a'].map((path) => at('edit', path)),
  at('delete', 'a'),
  at('move', 'a', 'b'),
  { kind: 'read', content: [{ type: 'diff', path: 'a' }] },
  ...['npm test', ` npm test -- -t 'a (b)' "c d" src/*.ts`, 'make a && make b'].map((command) => run(command)),
  run(['/bin/bash', '-lc', 'npm test -w a']),
  run(['npm', 'test', 'a b']),
];

const FROM_FULL = [
  ...['../outside/x', '../work2/x', 'out/x', 'out/../x', 'in/../../x', 'dangling', '~/x'].map((path) =>
    at('edit', path),
  ),
  ...['.git/config', 'a/.GIT/x', 'git/config', '.git'].map((path) => at('edit', path)),
  at('edit'),
  at('edit', 'a', '../outside/x'),
  at('move', 'a'),
  { ...at('edit', 'a'), rawInput: { files: [{ movePath: '../outside/x' }] } },
  ...['fetch', 'switch_mode', 'think', 'other', undefined].map((kind) => at(kind, 'a')),
  ...[
    '; ls',
    ' && ls',
    ' | sh',
    ' & ls',
    '\nls',
    ' > a',
    ' < a',
    ' $(ls)',
    ' `ls`',
    ' "$(ls)"',
    ' <(ls)',
    ' *(e:ls:)',
    's',
    " 'a",
  ].map((rest) => run(`npm test${rest}`)),
  run('A=1 npm test'),
  run('npm test', { cwd: '../outside' }),
  { kind: 'execute', title: 'npm test' },
];

test.each([
  ...[at('read', '../outside/x'), at('search')].map((call) => [call, ['read', 'edit', 'full']]),
  ...FROM_EDIT.map((call) => [call, ['edit', 'full']]),
  ...FROM_FULL.map((call) => [call, ['full']]),
])('%j is allowed under %j', (call, levels) => {
  const all = ['read', 'edit', 'full'];
  expect(all.map((access) => answer(call, access).optionId)).toEqual(
    all.map((access) => (levels.includes(access) ? 'allow_once' : 'reject_once')),
  );
});

test.each(['read', 'full'])('under %s an "always" option is never chosen', (access) => {
  const always = OPTIONS.filter(({ kind }) => kind.endsWith('always'));
  expect(answer(at('edit', 'a'), access, always)).toEqual({ outcome: 'cancelled' });
});

const error = (code, message, more) => ({ type: 'error', stage: 'prompt', code, message, ...more });

test.each([
  [error(-32000, 'Please sign in'), { cause: 'auth' }],
  [error(-32000, 'Authentication required', { stage: 'session' }), { cause: 'auth' }],
  [error(-32000, 'Insufficient balance'), { cause: 'billing' }],
  [error(429, 'Not now'), { cause: 'rate_limit' }],
  [error(-32603, 'Internal error', { data: { details: 'fetch failed' } }), { cause: 'network' }],
  [
    error(-32603, 'Usage limit reached, try again in 1 hour'),
    { cause: 'usage_limit', reset_at: new Date(NOW + 3_600_000).toISOString() },
  ],
  [error(-32602, 'Invalid params', { stage: 'session' }), { cause: 'session' }],
  [error(-32601, 'Method not found', { stage: 'start' }), { cause: 'incompatible' }],
  [{ type: 'stop', reason: 'max_turn_requests' }, { cause: 'max_turns' }],
  ...['refusal', 'cancelled', 'max_tokens', 'new'].map((reason) => [{ type: 'stop', reason }, { cause: 'no_result' }]),
])('%j fails as %j', (line, failure) => {
  expect(replay('acp', [{ type: 'text', text: '401 Unauthorized' }, line]).failure).toMatchObject(failure);
});

test('text before the last call is no answer', () => {
  const lines = [
    { type: 'text', text: 'Let me see.' },
    { type: 'call', call: { id: '1' } },
    { type: 'stop', reason: 'end_turn' },
  ];
  expect(replay('acp', lines).failure.cause).toBe('no_result');
});

test.each([
  { inputTokens: 100, outputTokens: 15, totalTokens: 115 },
  { inputTokens: 60, outputTokens: 10, totalTokens: 115 },
  { inputTokens: 100, outputTokens: 10, totalTokens: 115 },
])('cached and thought tokens count once in %j', (counts) => {
  const usage = { ...counts, cachedReadTokens: 40, thoughtTokens: 5 };
  expect(replay('acp', [{ type: 'stop', reason: 'end_turn', usage }]).reading.usage).toEqual({
    input_tokens: 100,
    cached_input_tokens: 40,
    output_tokens: 15,
  });
});

test('no line makes the reader throw', async () => {
  const type = fc.constantFrom('session', 'text', 'call', 'denied', 'result', 'cost', 'stop', 'error');
  const key = fc.constantFrom('id', 'text', 'call', 'usd', 'reason', 'usage', 'stage', 'code', 'message', 'data');
  const lines = fc.array(fc.tuple(type, fc.dictionary(key, fc.jsonValue({ maxDepth: 2 }))), { maxLength: 4 });
  const hasVerdict = (pairs) =>
    replay(
      'acp',
      pairs.map(([type, fields]) => ({ type, ...fields })),
    ).phase !== undefined;
  await fc.assert(
    fc.property(lines, (pairs) => {
      expect(hasVerdict(pairs)).toBe(true);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test.each([
  ['', 'permission'],
  ['Info: Operation cancelled by user', 'permission'],
  ['I may not run it, but here is my review.', undefined],
])('a turn that ends with %j after a denial has the cause %s', (text, cause) => {
  const call = { id: '1', kind: 'execute', command: 'ls' };
  const lines = [
    { type: 'call', call },
    { type: 'text', text: 'Info: ls' },
    { type: 'denied', call },
    { type: 'result', id: '1' },
  ];
  const { failure, reading } = replay('acp', [...lines, { type: 'text', text }, { type: 'stop', reason: 'end_turn' }]);
  expect([failure?.cause, reading.final.answer]).toEqual([cause, text]);
});
