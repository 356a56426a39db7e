// Whole parallel jobs, each in one call, with real CLIs in a repository whose tests run.
import { execSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { say } from '../support/model-server.mjs';
import { drivers, RealWorld } from '../support/real-world.js';

const example = (name) => join(import.meta.dirname, `../../examples/${name}`);
const judged = (verdict, ...findings) => say(JSON.stringify({ verdict, findings }));
const testOf = (imports, check) => `import assert from 'node:assert'; ${imports} assert.ok(${check});`;
const from = (name, module) => `import { ${name} } from '../src/${module}.js';`;
const write = (agent, path, text) => (folder) => drivers[agent].write(join(folder, path), text);

/** `scripts` has the model's replies for each conversation, by a text that is in that conversation alone. */
async function shop(scripts, ...agents) {
  const world = new RealWorld('claude', 'codex', ...agents);
  cpSync(example('shop'), world.cwd, { recursive: true });
  world.repository();
  const heard = {};
  await world.model((request) => {
    const text = JSON.stringify(request.messages);
    const name = Object.keys(scripts).find((pattern) => new RegExp(pattern).test(text));
    heard[name] = [...(heard[name] ?? []), text];
    const reply = scripts[name][Math.min(heard[name].length, scripts[name].length) - 1];
    return typeof reply === 'function' ? reply(/You work in (.+?), a copy of/.exec(text)[1]) : reply;
  });
  const passed = () =>
    Number(/pass (\d+)/.exec(execSync('npm test', { cwd: world.cwd, env: world.env, encoding: 'utf8' }))[1]);
  return { world, heard, passed };
}

test('three test writers, one of whom must mend a test', async () => {
  const { world, heard, passed } = await shop({
    'for src/cart': [
      write('claude', 'test/cart.test.js', testOf(from('total', 'cart'), 'total([]) === 0')),
      drivers.claude.shell('npm test'),
      say('Done.'),
    ],
    'for src/money': [
      write('codex', 'test/money.test.js', testOf(from('formatCents', 'money'), "formatCents(5) === '$0.05'")),
      drivers.codex.shell('npm test'),
      say('Done.'),
    ],
    'for src/stock': [
      write('codex', 'test/stock.test.js', testOf(from('take', 'stock'), "take({ a: 2 }, 'a', 1).a === 2")),
      say('Done.'),
      drivers.codex.shell("sed -i 's/=== 2/=== 1/' test/stock.test.js"),
      say('Mended.'),
    ],
  });
  const { code, json } = await world.cli('run', '--plan', example('test-writers.yaml'));
  expect(json).toMatchObject({
    applied: true,
    changed_files: ['cart', 'money', 'stock'].map((name) => `test/${name}.test.js`),
  });
  expect([code, passed(), json.tasks.map(({ attempts, denied }) => [attempts?.length, denied])]).toEqual([
    0,
    4,
    [
      [undefined, undefined],
      [undefined, undefined],
      [2, undefined],
    ],
  ]);
  for (const name of ['for src/cart', 'for src/money']) expect(heard[name][2]).toMatch(/pass 2/);
  expect(heard['for src/stock'][2]).toMatch(/failed the check.*fail 1/);
});

test('an architect, a back end, a front end and QA', async () => {
  const { world, heard, passed } = await shop({
    'Design order history': [say('Export `orders` and `page`.')],
    'Write src/orders.js': [write('codex', 'src/orders.js', 'export const orders = [7];'), say('It is a list.')],
    'Write src/orders-page': [
      write('claude', 'src/orders-page.js', "export const page = (list) => '<p>' + list;"),
      say('It is a paragraph.'),
    ],
    'Write test/orders': [
      write(
        'codex',
        'test/orders.test.js',
        testOf(from('orders', 'orders') + from('page', 'orders-page'), "page(orders) === '<p>7'"),
      ),
      say('All good.'),
    ],
  });
  const { json } = await world.cli('run', '--plan', example('team.yaml'));
  expect(json).toMatchObject({ counts: { completed: 4 }, applied: true });
  expect(passed()).toBe(2);
  expect(heard['Write src/orders-page'][0]).toContain('Export `orders` and `page`.');
  expect(heard['Write test/orders'][0]).toMatch(/It is a list.*It is a paragraph/);
});

test('two features with cross-review, where a reviewer cannot write', async () => {
  const finding = { file: 'src/shipping.js', line: 1, severity: 'high', summary: 'Exactly 5000 is not free' };
  const { world, heard, passed } = await shop({
    'Review the change.*src/discount': [drivers.codex.shell('echo mine >src/discount.js'), judged('approve')],
    'Review the change.*src/shipping': [judged('request_changes', finding), judged('approve')],
    'Add src/discount': [
      write(
        'claude',
        'src/discount.js',
        'export const discounted = (cents, percent) => cents - (cents * percent) / 100;',
      ),
      write('claude', 'test/discount.test.js', testOf(from('discounted', 'discount'), 'discounted(200, 10) === 180')),
      say('Done.'),
    ],
    'Add src/shipping': [
      write('codex', 'src/shipping.js', 'export const shipping = (cents) => (cents > 5000 ? 0 : 499);'),
      say('Done.'),
      drivers.codex.shell("sed -i 's/> 5000/>= 5000/' src/shipping.js"),
      say('Mended.'),
    ],
  });
  const { json } = await world.cli('run', '--plan', example('cross-review.yaml'));
  expect(json).toMatchObject({
    applied: true,
    tasks: ['codex', 'claude'].map((agent) => ({ review: { agent, verdict: 'approve' } })),
  });
  expect([passed(), world.read('src/shipping.js'), world.read('src/discount.js', json.tasks[0].workspace)]).toEqual([
    2,
    expect.stringContaining('>= 5000'),
    expect.stringContaining('percent'),
  ]);
  expect(heard['Add src/shipping'][2]).toContain(finding.summary);
  expect(heard['Review the change.*src/shipping'][1]).toContain('+export const shipping = (cents) => (cents >= 5000');
});

test('ten files are migrated, with an ignored node_modules that the tests need', async () => {
  const names = Array.from({ length: 10 }, (_, index) => `old/m${index}`);
  const { world, passed } = await shop(
    Object.fromEntries(
      names.map((name) => [
        `Port ${name}`,
        [drivers.codex.shell(`mv ${name}.cjs ${name}.mjs && echo 'export default 1;' >${name}.mjs`), say('Done.')],
      ]),
    ),
  );
  for (const name of names) world.write(`${name}.cjs`, 'module.exports = 1;\n');
  world.write('node_modules/one/index.js', 'module.exports = 1;');
  world.write('test/dependency.test.js', testOf("import one from 'one';", 'one === 1'));
  const { json } = await world.cli(
    'codex',
    'run',
    '--each',
    'old/*.cjs',
    '--verify',
    'npm test',
    '--apply',
    '--',
    'Port {item} to ESM',
  );
  expect(json).toMatchObject({ counts: { completed: 10 }, applied: true });
  expect([json.changed_files.length, world.read('old/m9.mjs'), world.read('old/m9.cjs'), passed()]).toEqual([
    20,
    'export default 1;\n',
    undefined,
    2,
  ]);
});

test('three vendors review one diff', async () => {
  const at = (line, summary) => judged('request_changes', { file: 'src/cart.js', line, severity: 'high', summary });
  const { world, heard } = await shop(
    { 'Review the change': [at(1, 'Always 0'), at(2, 'Ignores the lines'), judged('approve')] },
    'gemini',
  );
  world.write('src/cart.js', 'export const total = () => 0;\n');
  const { code, json } = await world.cli('review', '--agent', 'claude,codex,gemini');
  expect([code, json.verdict, json.findings.map(({ agents }) => agents.length)]).toEqual([0, 'request_changes', [2]]);
  expect(heard['Review the change'].map((text) => text.includes('+export const total = () => 0;'))).toEqual([
    true,
    true,
    true,
  ]);
});

test.each(Object.keys(drivers))(
  '%s works in a worktree, may run its check there, and is sent its failure',
  async (agent) => {
    const check = `node --version && node -e "console.log('found', 6 * 7); process.exit(Number(!fs.existsSync('b.txt')))"`;
    const script = [
      write(agent, 'a.txt', 'a'),
      drivers[agent].shell(check),
      drivers[agent].shell(`node -e "fs.writeFileSync('unasked.txt', '')"`),
      say('Done.'),
      write(agent, 'b.txt', 'b'),
      say('Mended.'),
    ];
    const { world, heard } = await shop({ 'You work in': script }, agent);
    const { json } = await world.cli(agent, 'run', '--verify', check, '--apply', '--', 'Write two files');
    expect(json).toMatchObject({
      result: 'Mended.',
      applied: true,
      changed_files: ['a.txt', 'b.txt', ...(agent === 'codex' ? ['unasked.txt'] : [])],
    });

    expect(heard['You work in'][2]).toContain('found 42');
  },
);
