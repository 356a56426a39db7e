import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Validator } from '@cfworker/json-schema';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { ERROR_OF_CAUSE } from '../../src/model/failure.js';
import { blocksIn, PAGES, ROOT, readPage } from '../support/pages.js';
import { StandInWorld } from '../support/world.js';

const problemsBy = (name) => (yaml) =>
  new Validator(JSON.parse(readPage(`schemas/${name}.schema.json`))).validate(parse(yaml)).errors;
const [configProblems, planProblems] = ['config', 'plan'].map(problemsBy);
const yamlBlocks = PAGES.flatMap((page) => blocksIn(page, 'yaml'));
const isPlan = (yaml) => /^tasks:/m.test(yaml);

test.each(yamlBlocks.filter((yaml) => !isPlan(yaml)))('config %# of the docs is valid', async (config) => {
  const world = new StandInWorld();
  world.configure(config);
  const name = /^agents:\n {2}([\w-]+)/m.exec(config)?.[1] ?? 'claude';
  const { json } = await world.call([name, 'run', '--dry-run', '--', 'hi'], { env: { DEEPSEEK_API_KEY: 'dummy' } });
  expect([json, configProblems(config)]).toMatchObject([{ agent: name, command: expect.any(Array) }, []]);
});

const examples = ['team', 'cross-review', 'test-writers'].map((name) => readPage(`examples/${name}.yaml`));

test.each([
  ...yamlBlocks.filter(isPlan),
  ...examples,
  '[One, { prompt: Two, id: 2 }, { prompt: Three, after: 2, timeout: 90 }]',
  '{ $schema: x, defaults: { review: codex, env: { A: 1 } }, tasks: [{ prompt: a, review: false, agent: [claude, codex] }] }',
])('plan %# passes both our check and the schema', async (plan) => {
  const world = new StandInWorld().repository({ 'src/a.js': '' });
  const { json } = await world.call(['run', '--plan', '-', '--dry-run'], { input: plan });
  expect([json, planProblems(plan)]).toMatchObject([{ count: expect.any(Number) }, []]);
});

test.each([
  ['tasks: []', planProblems],
  ['tasks: [{ prompt: a, acess: read }]', planProblems],
  ['tasks: [{ prompt: a, access: write }]', planProblems],
  ['tasks: [{ prompt: a, apply: true }]', planProblems],
  ['[{ prompt: a, timeout: soon }]', planProblems],
  ['max_parallel: 0', configProblems],
  ['agents: { a: { extends: claude, price: { input: 1 } } }', configProblems],
  ['agents: { a: { command: tool } }', configProblems],
])('the schema refuses %s', (yaml, problemsOf) => {
  expect(problemsOf(yaml)).not.toEqual([]);
});

test('every link leads to a file, and to a heading where it names one', () => {
  const anchorsIn = (page) =>
    [...readPage(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = PAGES.flatMap((page) =>
    [...readPage(page).matchAll(/\]\(([^)#:]*)(?:#([^)]*))?\)/g)].flatMap(([link, file, anchor]) => {
      const target = file ? join(dirname(page), file) : page;
      return existsSync(join(ROOT, target)) && (!anchor || anchorsIn(target).includes(anchor))
        ? []
        : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});

test.each(['SKILL.md', 'skills/subagent-cli/SKILL.md'])(
  '%s follows the Agent Skills spec, and covers every error',
  (page) => {
    const [, head, body] = /^---\n(.*?)\n---\n(.*)/s.exec(readPage(page));
    expect(parse(head)).toEqual({
      name: 'subagent-cli',
      description: expect.stringMatching(/^[^<>]{1,1024}$/),
      license: 'MIT',
      compatibility: expect.stringMatching(/^.{1,500}$/),
    });
    expect(parse(head).description).toMatch(/in parallel.*并行/);
    expect(body.split('\n').length).toBeLessThan(130);
    const refusals = [...readPage('src/model/error.ts').matchAll(/\| '(\w+)'/g)].map(([, code]) => code);
    expect([...refusals, ...Object.values(ERROR_OF_CAUSE)].filter((code) => !body.includes(`\`${code}\``))).toEqual([]);
  },
);

test('the plugin has the version of the package', () => {
  const [plugin, own] = ['.claude-plugin/plugin.json', 'package.json'].map((file) => JSON.parse(readPage(file)));
  expect(plugin.version).toBe(own.version);
});
