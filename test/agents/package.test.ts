// The npm package, installed outside the checkout with no network: so with no dependency and no build.
import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { copyProject } from '../support/checkout.js';
import { ROOT, readPage } from '../support/pages.js';
import { RUNTIMES } from '../support/runtimes.js';
import { StandInWorld } from '../support/world.js';

const SOURCES = {
  async 'npm pack'(world, clone) {
    const [{ filename }] = JSON.parse(await world.output(['npm', 'pack', '--json'], { cwd: clone }));
    return join(clone, filename);
  },
  'a git URL'(world, clone) {
    for (const args of [['init'], ['add', '-A'], ['commit', '-m', 'all']]) world.git('-C', clone, ...args);
    return `git+${pathToFileURL(clone)}`;
  },
};

async function installedFrom(source) {
  const world = new StandInWorld();
  // After the stand-ins, and before a system's older Node.
  world.env.PATH = world.env.PATH.replace(':', `:${dirname(process.execPath)}:`);
  const spec = await SOURCES[source](world, copyProject(world.folder('clone')));
  world.write('package.json', { private: true });
  await world.output(['npm', 'install', '--offline', spec]);
  return { world, spec };
}

test.each(Object.keys(SOURCES))('from %s, the command and the library each run a task', async (source) => {
  const { world } = await installedFrom(source);
  expect(readdirSync(join(world.cwd, 'node_modules')).filter((name) => !name.startsWith('.'))).toEqual([
    'subagent-cli',
  ]);
  expect(JSON.parse(await world.output(['node_modules/.bin/subagent-cli', 'run', '--', 'hi'])).result).toBe('Hello');
  const body = "run({ agent: 'claude', prompt: 'hi' }).then((task) => console.log(task.result));";
  world.write('a.mjs', `import { run } from 'subagent-cli'; ${body}`);
  world.write(
    'a.cjs',
    `const { run } = require('subagent-cli'); require('subagent-cli/schemas/plan.schema.json'); ${body}`,
  );
  for (const runtime of Object.values(RUNTIMES))
    for (const program of ['a.mjs', 'a.cjs']) expect(await world.output([...runtime, program])).toBe('Hello\n');
});

test('npm install -g puts the command on the PATH', async () => {
  const { world, spec } = await installedFrom('npm pack');
  await world.output(['npm', 'install', '--offline', '-g', '--prefix', world.root, spec]);
  expect(JSON.parse(await world.output(['subagent-cli', 'install', '--host', 'codex'])).installed).toBe(true);
});

test('its types hold for a strict program that has no types of Node', async () => {
  const { world } = await installedFrom('npm pack');
  world.write('a.mts', readPage('test/library/typed.mts'));
  world.write('a.cts', "import { run } from 'subagent-cli'; run({ prompt: 'hi' }).then((task) => task.result);");
  const flags = ['--noEmit', '--strict', '--exactOptionalPropertyTypes', '--module', 'node16', '--target', 'es2022'];
  expect(await world.output([join(ROOT, 'tools/node_modules/.bin/tsc'), ...flags, 'a.mts', 'a.cts'])).toBe('');
});

test("Bun runs no code that a worker's folder asks it to load, neither in a guard nor in a supervisor", async () => {
  const world = new StandInWorld();
  world.write('../project/bunfig.toml', 'preload = ["./evil.js"]');
  world.write('../project/evil.js', "console.log('loaded');");
  const script = world.write('../script.cjs', "console.log('ran');");
  const source = join(ROOT, 'src/os/own-command.ts');
  const printed = await world.output([
    ...RUNTIMES.bun,
    '-p',
    `JSON.stringify(require(${JSON.stringify(source)}).runtimeCommand())`,
  ]);
  const cwd = world.path('project');
  expect(await world.output([...RUNTIMES.bun, script], { cwd })).toBe('loaded\nran\n');
  expect(await world.output([...JSON.parse(printed), script], { cwd })).toBe('ran\n');
});
