import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { fenced } from '../../src/model/review-prompt.js';
import { route } from '../../src/model/route.js';

const OTHERS = ['claude', 'gemini', 'qwen-2.5'];
const sent = (answer) => Object.fromEntries(route(answer, OTHERS).messages.map(({ to, text }) => [to, text]));

test.each([
  ['an address', 'me@claude.com wrote\n@claude.com is the host'],
  ['a decorator', '@dataclass\nclass A: pass\n@claude.route("/")\n@claude(retries=2)\ndef f(): pass'],
  ['a decorator with the name of a member', '@claude\ndef handler(event):\n  pass'],
  ['a package', '@claude/sdk is missing'],
  ['an unknown name', '@claudette hello\n@codex hello'],
  ['a possessive', "@claude's review was fine"],
  ['a quoted line', '> @claude do it\n>@gemini too'],
  ['the middle of a line', 'I asked @claude about it'],
  ['indented code', '    @claude do it'],
  ['a fence', '```\n@claude do it\n```'],
  ['a fence of tildes', '~~~py\n@claude do it\n~~~'],
  ['a fence within a longer one', '````md\n```\n@claude do it\n```\n@gemini too\n````'],
  ['a fence that a line with a language does not close', '```\n```js\n@claude do it\n```'],
  ['a fence in a list', '1. ```sh\n@claude do it\n   ```'],
  ['a fence that stays open', '```\n@claude do it'],
  ['a name alone', 'Thanks,\n@claude'],
])('%s is not routed', (_, answer) => {
  expect(route(answer, OTHERS)).toEqual({ remark: answer, messages: [] });
});

test.each([
  ['@claude write it', { claude: 'write it' }],
  ['@Claude: write it\r\nand test it\r\n\r\n@GEMINI, review', { claude: 'write it\nand test it', gemini: 'review' }],
  [
    '@claude\nexport the table\n@gemini\nclass diagram: draw it',
    { claude: 'export the table', gemini: 'class diagram: draw it' },
  ],
  ['@claude\n@gemini\nreview', { claude: 'review', gemini: 'review' }],
  ['@claude and @gemini review', { claude: 'review', gemini: 'review' }],
  ['@claude\nwrite it', { claude: 'write it' }],
  ['**@claude** write it\n**@gemini:** review', { claude: 'write it', gemini: 'review' }],
  ['@claude：写测试', { claude: '写测试' }],
  ['@qwen-2.5 go', { 'qwen-2.5': 'go' }],
  ['@claude @gemini review', { claude: 'review', gemini: 'review' }],
  ['@claude one\n@gemini two\n@claude three', { claude: 'one\n\nthree', gemini: 'two' }],
  ['@claude fix:\n```\n@gemini no\n```\n@cached\nthanks', { claude: 'fix:\n```\n@gemini no\n```\n@cached\nthanks' }],
  ['@claude ```js\n@gemini no\n```\n@gemini yes', { claude: '```js\n@gemini no\n```', gemini: 'yes' }],
  ['```inline```\n@claude go', { claude: 'go' }],
])('%j is routed', (answer, messages) => {
  expect(sent(answer)).toEqual(messages);
});

test('nothing that is fenced is routed, and a message after it is', async () => {
  const line = fc.constantFrom('@claude go', '```', '````', '~~~', '```js', '', 'text', '  ```', '- ```');
  await fc.assert(
    fc.property(fc.array(line), (lines) => {
      expect(sent(`${fenced(lines.join('\n'))}\n@gemini last`)).toEqual({ gemini: 'last' });
    }),
    { seed: 7 },
  );
});
