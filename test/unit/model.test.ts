import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { fit } from '../../src/api/bound.js';
import { parseDuration } from '../../src/model/duration.js';
import { isGrantable } from '../../src/model/item-command.js';
import { findSecrets } from '../../src/model/secrets.js';
import { mentionsPath, writingParts } from '../../src/model/shell.js';

test.each([
  ['90', 90_000],
  ['1.5s', 1500],
  ['10M', 600_000],
  ['1h30m', 5_400_000],
  ['7d', 604_800_000],
  ['250ms', 250],
  ...['', '-1', 'm', '1w', '1h 30', '1e3'].map((typed) => [typed, undefined]),
])('the duration %j is %s ms', (typed, ms) => {
  expect(parseDuration(typed)).toBe(ms);
});

test('credentials are told from other variables', () => {
  const secret = { A_API_KEY: 'sk-abcdefghijkl', GH_TOKEN: 'ghp_12345', HTTPS_PROXY: 'http://me:hunter2222@proxy:80' };
  const plain = {
    DB_PASSWORD: 'postgres',
    CACHE_KEY: 'node-modules',
    MAX_TOKENS: '123456789012',
    SSH_KEY: '/home/user/.ssh/id_ed25519',
    PATH: '/usr/local/bin',
  };
  expect(findSecrets({ ...secret, ...plain })).toEqual(['sk-abcdefghijkl', 'hunter2222', 'ghp_12345']);
});

test.each([
  ['echo x > a.txt', true],
  ['cat b.txt >>./a.txt', true],
  ["cd . && sed -i 's/x/y/' a.txt", true],
  ['rm "a.txt"', true],
  ['cat a.txt > b.txt', false],
  ["sed -n '1,5p' a.txt | head", false],
  ['touch data.txt a.txt.bak sub/a.txt', false],
])('`%s` names a.txt as written: %s', (command, isNamed) => {
  expect(mentionsPath(writingParts(command).join('\n'), 'a.txt')).toBe(isNamed);
});

test('answers of any kind fit their room, each a prefix of the whole', async () => {
  const answer = fc
    .tuple(fc.string({ unit: 'binary', minLength: 1 }), fc.integer({ min: 1, max: 500 }))
    .map(([text, times]) => text.repeat(times));
  await fc.assert(
    fc.property(fc.array(answer, { minLength: 1 }), fc.integer({ min: 400, max: 20_000 }), async (answers, room) => {
      const replies = await fit(
        answers.map((result) => async () => ({ reply: { result }, answerFile: '/answer' })),
        room,
      );
      expect(JSON.stringify(replies).length).toBeLessThanOrEqual(room + 1);
      for (const [index, { result, truncated }] of replies.entries()) {
        expect([answers[index].startsWith(result), result.isWellFormed(), result !== answers[index]]).toEqual([
          true,
          true,
          truncated === true,
        ]);
      }
    }),
    { seed: 20_270_102 },
  );
});

test('a command is not allowed with an item that could widen its rule', () => {
  const items = ['app/(auth)/é.ts', 'a b,c', 'a(b) Write c', 'a(b),Write', 'a*', "a'b", '$a'];
  expect(items.filter((item) => isGrantable('lint {item}', item))).toEqual(items.slice(0, 2));
});
