import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { expect, test } from 'vitest';

const src = join(import.meta.dirname, '../../src');
const files = readdirSync(src, { recursive: true })
  .filter((name) => /\.tsx?$/.test(name))
  .map((name) => ({ name, folder: name.split(/[\\/]/)[0], text: readFileSync(`${src}/${name}`, 'utf8') }));

/** A folder may import those that come before it. */
const LAYERS = [
  'model',
  'os',
  'adapters',
  'acp',
  'store',
  'workspace',
  'config',
  'plans',
  'remote',
  'launchers',
  'queue',
  'engine',
  'api',
  'hooks',
  'library',
  'board',
  'cluster',
  'server',
  'web',
  'cli',
];

test('imports run one way', () => {
  expect(new Set(files.map(({ folder }) => folder))).toEqual(new Set(LAYERS));
  const upward = files.flatMap(({ name, folder, text }) =>
    [...text.matchAll(/'(\.\.\/[^']+)'/g)]
      .map(([, path]) => join(dirname(name), path).split(sep)[0])
      .filter((to) => LAYERS.indexOf(to) > LAYERS.indexOf(folder))
      .map((to) => `${name} > ${to}`),
  );
  expect(upward).toEqual([]);
});

test.each([
  ['knows the platform or sends signals', /process\.(platform|kill)/, ['os']],
  ['prints or exits', /console\.|process\.(exit|stdout|stderr)\b/, ['cli']],
  ["knows a CLI's name", /claude|codex/i, ['adapters']],
  ['saves a task', /saveTask\(/, ['engine', 'store']],
  [
    'reaches the machine',
    /'node:(fs|child_process|os)'/,
    [
      'acp',
      'api',
      'board',
      'cli',
      'cluster',
      'config',
      'engine',
      'launchers',
      'os',
      'remote',
      'server',
      'store',
      'workspace',
    ],
  ],
])('what %s is in its place', (_, pattern, folders) => {
  expect([...new Set(files.filter(({ text }) => pattern.test(text)).map(({ folder }) => folder))].sort()).toEqual(
    folders,
  );
});
