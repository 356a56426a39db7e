import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { RUNTIME } from '../support/runtimes.js';
import { BUNDLE, StandInWorld } from '../support/world.js';
import { cases } from './cases.mjs';

const RUNNER = fileURLToPath(new URL('run-case.mjs', import.meta.url));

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
