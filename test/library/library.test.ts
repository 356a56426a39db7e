import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { RUNTIME } from '../support/runtimes.js';
import { BUNDLE, StandInWorld } from '../support/world.js';
import { cases } from './cases.mjs';

const RUNNER = join(import.meta.dirname, 'run-case.mjs');

test.each(Object.keys(cases))('%s', async (name) => {
  const world = new StandInWorld(['claude', 'codex']).repository();
  const env = {
    SCRIPTS: world.path('scripts'),
    NODE: process.execPath,
    BUNDLE,
    RUNTIME_COMMAND: JSON.stringify(RUNTIME),
  };
  const outcome = await world.spawn([...RUNTIME, RUNNER, name], { env }).done;
  expect(outcome).toEqual({ code: 0, stdout: 'passed\n', stderr: '' });
});

test('in a realm of its own, as under Jest, it has the environment of that realm', async () => {
  const world = new StandInWorld();
  const [require, module] = [createRequire(BUNDLE), {}];
  const own = Object.create(process, { env: { value: world.env }, cwd: { value: () => world.cwd } });
  const realm = {
    require,
    module,
    process: own,
    __filename: BUNDLE,
    Buffer,
    AbortSignal,
    setTimeout,
    clearTimeout,
    setImmediate,
  };
  runInNewContext(readFileSync(BUNDLE, 'utf8'), realm);
  const { task_id } = await module.exports.run({ prompt: 'hi', cwd: world.cwd });
  expect((await world.json('result', task_id)).result).toBe('Hello');
});
