import { expect, test } from 'vitest';
import { decode } from '../../src/config/decode.js';
import { parseConfig, parsePersona } from '../../src/config/parse.js';
import { flawOf, mismatch } from '../../src/model/json-schema.js';
import { parsePlan } from '../../src/plans/plan.js';
import { serving } from '../support/server.js';
import { expectRefusal, StandInWorld } from '../support/world.js';

const textOf = (saved) => decode(Buffer.from(saved), 'It', 'invalid_usage');
const planOf = (saved) => parsePlan('plan', textOf(saved), {}).briefs;
const personaOf = (saved) => parsePersona('a.md', Buffer.from(saved), '.');

test.each([
  ['CRLF and a BOM', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
  ['CR', (text) => text.replaceAll('\n', '\r')],
  ['CR CR LF', (text) => text.replaceAll('\n', '\r\r\n')],
  ['the BOMs of joined files', (text) => `\ufeff${text.replace(/^/gm, '\ufeff')}`],
])('each kind of file is the same with %s', (_, save) => {
  expect(textOf(save('café\n\ntwo\n'))).toBe('café\n\ntwo\n');
  expect(textOf(save('ab\n'.repeat(1e5))) === 'ab\n'.repeat(1e5)).toBe(true);
  expect(planOf(save('- prompt: |\n    a\n    b\n'))).toMatchObject([{ prompt: 'a\nb\n' }]);
  expect(planOf(save('{"prompt":"a"}\n{"prompt":"b"}\n'))).toMatchObject([{ prompt: 'a' }, { prompt: 'b' }]);
  expect(personaOf(save('---\naccess: read\n---\na\nb\n'))).toEqual({ access: 'read', instructions: 'a\nb' });
  const config = Buffer.from(save('agents:\n  a:\n    env: { DEBUG: True }\n'));
  expect(parseConfig('config.yaml', config, '.').agents).toEqual({ a: { env: { DEBUG: 'True' } } });
});

test.each([
  ['- prompt: a\n  verify: ! grep TODO a.js', /line 2: YAML would drop the !/],
  ['- prompt: !important Fix it', /drop the !important/],
  ['[{"prompt": "Fix src\\api\\views.py"}]', /backslash/],
  ['- "Fix C:\\Users"', /backslash/],
  ['["a", // first\n"b"]', /line 1: \/\/ starts no comment/],
  ['// mine\n{"tasks": ["a"]}', /\/\/ starts no comment/],
  ['[“Fix a, then b”]', /curly quotes/],
  ['defaults:\u00a0\n  agent: a\ntasks: [a]', /no-break space/],
  ['- prompt: a\n  model: small\u00a0', /line 2: .*no-break space/],
  ['- a\n- prompt:b', /line 2: task 2: a key needs/],
  ['- prompt：b', /a key needs/],
  ['Tasks: [a]', /did you mean tasks/],
  ['[{"prompt": "a", "verify": "x",\n"verify": "y"}]', /line 2: .*unique/],
  ['{"prompt":"a"}\n{"prompt":"b","prompt":"c"}', /line 2: .*"prompt" is there twice/],
])('the plan %j is refused with its cause', (text, cause) => {
  expect(() => planOf(text)).toThrow(cause);
});

test.each([
  ['- prompt: “Save” fails', '“Save” fails'],
  ['- { prompt: “Save” fails, append_system_prompt: “Done” means tested }', '“Save” fails'],
  ['{ defaults:\n  { agent: codex },\n  tasks: [a] }', 'a'],
  ['- prompt: Note:\u00a0a', 'Note:\u00a0a'],
  ['- "src\\\\api"', 'src\\api'],
  ['- !!str 12', '12'],
  ['{"prompt":"\\"a\\": 1, \\"a\\": 2\u2028"}', '"a": 1, "a": 2\u2028'],
])('the plan %j is no slip', (text, prompt) => {
  expect(planOf(text)).toMatchObject([{ prompt }]);
});

test.each([
  '# Title\n---\naccess: read\n---\nx',
  '```markdown\n---\naccess: read\n---\nx\n```',
  '----\naccess: read\n----\nx',
  '—\naccess: read\n—\nx',
  'access: read\n---\nx',
])('the persona %j does not lose its `access` without a word', (text) => {
  expect(() => personaOf(text)).toThrow(/line \d: this looks like front matter/);
});

test('a persona may quote front matter that holds nobody', () => {
  expect(personaOf('Start each note with:\n\n---\ndescription: one line\n---').instructions).toMatch('one line');
});

test("a schema's bound must be a number", () => {
  expect(flawOf({ properties: { a: { minimum: 'n/a' } } })).toMatch(/minimum.*number/);
  expect(flawOf({ minimum: 1, exclusiveMinimum: true, maxLength: 3 })).toBeUndefined();
});

test('a schema may be of draft 6, refer within itself, and have a `$ref` among its data', () => {
  const inner = {
    $schema: 'http://json-schema.org/draft-04/schema',
    $id: 'inner',
    definitions: { n: { type: 'number' } },
    items: { $ref: '#/definitions/n' },
  };
  const schema = {
    $schema: 'http://json-schema.org/draft-06/schema#',
    properties: { list: inner, self: { $ref: '#' } },
    examples: [{ $ref: 'none' }],
    'x-note': { $ref: '#' },
  };
  expect([flawOf(schema), mismatch(schema, { self: { list: [1] } })]).toEqual([undefined, undefined]);
  expect(mismatch(schema, { list: ['a'] })).toMatch(/^#\/list\/0: .*number/);
  expect(flawOf({ properties: { default: { $ref: '#/$defs/gone' } } })).toMatch('leads nowhere');
  expect(mismatch({ minimum: 0, exclusiveMinimum: true }, 0.5)).toBeUndefined();
});

test('a line that shows nothing is no item, and names are found as they were saved', async () => {
  const world = new StandInWorld();
  world.write('../state/agents/Cafe\u0301.MD', '---\u00a0\naccess: read\n---\nx');
  const args = ['run', '--dry-run', '--persona', 'café', '--each-line', '-', '--', 'x'];
  const { json } = await world.call(args, { input: 'a\r\n\u200b\r\n\tb \r\n\x1a' });
  expect(json.tasks.map(({ item, access }) => `${item} ${access}`)).toEqual(['a read', 'b read']);
  world.write('../state/config.yml', 'max_parallel: 1');
  expectRefusal(await world.cli('run', '--', 'x'), 'invalid_config', /config\.yml is not read/);
});

test('a body in an older code page is refused, and does not start a task with its accents lost', async () => {
  const { url, token } = await serving(new StandInWorld());
  const [headers, body] = [{ authorization: `Bearer ${token}` }, Buffer.from('{"prompt":"café"}', 'latin1')];
  const response = await fetch(`${url}/api/tasks`, { method: 'POST', headers, body });
  expect([response.status, (await response.json()).detail]).toEqual([400, expect.stringContaining('not UTF-8')]);
});

test('a mismatch names a key as it is written', () => {
  expect(mismatch({ additionalProperties: { type: 'number' } }, { 'café 5%': 'a' })).toMatch('#/café 5%: ');
});
