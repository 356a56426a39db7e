import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { withValue } from '../../src/config/yaml-edit.js';

const set = (text, path, value) => withValue('config.yaml', text, path.split('.'), value);
const read = (text) => JSON.parse(JSON.stringify(parse(text.replace('\ufeff', ''), { merge: true })));

const WIDE = `# Mine
board:
    a: &unused   # first
        # inside
        prompt:   'x'    # why
        env: {A: b}

    # second
    b: {prompt: y,   every: 1h}
hooks:
-   on: held # rare
    run: a
# last
- {on: [failed], run: b}
`;
const SHARED = `board:
  a: &base
    prompt: &p x # why
    access: full
  b:
    <<: *base
    every: 1h
  c: { <<: *base, prompt: *p }
  d: *base
hooks:
  - &hook { on: held, run: a }
  - on: [ failed ]
    run: |
      b
  - *hook
`;
const JSON_TEXT = `${JSON.stringify(read(WIDE), null, '\t')}\n`;
const FORMS = [
  WIDE,
  `\ufeff${WIDE.replaceAll('\n', '\r\n')}`,
  WIDE.split('\nhooks')[0],
  JSON_TEXT,
  JSON.stringify(read(WIDE)),
];

test.each(FORMS)('pausing and unpausing leave every byte (%#)', (text) => {
  for (const path of ['board.a.paused', 'board.b.paused'])
    expect(set(set(text, path, true), path, undefined)).toBe(text);
});

test('what is new is written in the style of the file', () => {
  expect(set(WIDE, 'board.a.prompt', 'z')).toBe(WIDE.replace("'x'", 'z'));
  expect(set(WIDE, 'board.c', { prompt: 'a\nb' })).toBe(
    WIDE.replace('hooks:', '    c:\n        prompt: |-\n            a\n            b\nhooks:'),
  );
  const json = set(JSON_TEXT, 'board.c', { prompt: 'a\nb' });
  expect(json).toBe(`${JSON.stringify(JSON.parse(json), null, '\t')}\n`);
  expect(set('# Mine\n', 'board.a', { prompt: 'x' })).toBe('# Mine\nboard:\n  a:\n    prompt: x\n');
  expect(set('board: # none\n', 'board.a', { prompt: 'x' })).toBe('board: # none\n  a:\n    prompt: x\n');
});

test('hooks take their comments along when they change places', () => {
  expect(set(WIDE, 'hooks', read(WIDE).hooks.reverse())).toMatch(/hooks:\n# last\n- \{.*\n.*# rare\n {4}run: a\n$/);
});

test('an inherited key can be removed', () => {
  expect(read(set(SHARED, 'board.b', { prompt: 'y' })).board.b).toEqual({ prompt: 'y' });
});

test('what cannot be changed safely is refused', () => {
  expect(() => set('board:\n  a:\n    paused: !!str x\n', 'board.a.paused', true)).toThrow(/would break/);
});

test('after any edits, the text means what was asked and no more', () => {
  let seed = 1;
  const pick = (choices) => {
    seed = (seed * 48271) % 2147483647;
    return choices[seed % choices.length];
  };
  const words = () => pick(['x', 'a: b # c', 'a, b', 'two\nlines', 'ends\n', 'gap\n\n', ' lead\nx', '007', '*x', '']);
  const hook = () =>
    pick([
      { on: 'held', run: 'a' },
      { on: ['failed'], run: 'b' },
      { run: words(), on: ['held', 'failed'] },
    ]);
  for (let round = 0; round < 100; round++) {
    let text = pick([...FORMS, SHARED, SHARED, SHARED]);
    const isJson = text.startsWith('{');
    for (let step = 0; step < 5; step++) {
      const [wanted, name] = [read(text), pick(Object.keys(read(text).board).concat('e'))];
      const [path, value] = pick([
        [`board.${name}`, undefined],
        [`board.${name}`, { prompt: words(), ...pick([{}, { access: 'full' }, { env: { A: words() } }]) }],
        [`board.${name}.paused`, pick([true, undefined])],
        [`board.${name}.prompt`, words()],
        ['hooks', Array.from({ length: pick([0, 1, 2, 3]) }, hook)],
      ]);
      const keys = path.split('.');
      keys.slice(0, -1).reduce((outer, key) => (outer[key] ??= {}), wanted)[keys.at(-1)] = value;
      const about = `${path} = ${JSON.stringify(value)} in\n${text}`;
      expect(() => (text = set(text, path, value)), about).not.toThrow();
      expect(isJson ? JSON.parse(text) : read(text), about).toEqual(wanted);
    }
  }
});
