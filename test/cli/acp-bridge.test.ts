import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runBridge } from '../support/acp.js';
import { isAlive, pidIn } from '../support/processes.js';
import { World } from '../support/world.js';

const command = [process.execPath, join(import.meta.dirname, '../support/acp-agent.mjs')];

test('leaves out replayed history, and ends an agent that stays', async () => {
  const world = new World();
  const { code, reading } = await runBridge(world, { command, session: { id: 's1', mode: 'resume' } }, 'héllo');
  expect([code, reading.final.answer]).toEqual([0, 'You said: héllo']);
  expect(isAlive(await pidIn(join(world.cwd, 'agent.pid')))).toBe(false);
});

test.each([
  ['wants a login', { command: [...command, 'logged-out'] }, 'auth'],
  ['dies in its turn', { command: [...command, 'dies'] }, 'no_result'],
  ['cannot fork', { command, session: { id: 's1', mode: 'fork' } }, 'session'],
  ['has no choice of model', { command, model: 'm' }, 'model'],
  ['is not there', { command: [join(command[1], 'nonesuch')] }, 'exit'],
  [
    'refuses its flag',
    { command: [process.execPath, '-e', 'console.error("unknown option --acp"); process.exit(2)'] },
    'incompatible',
  ],
])('fails for an agent that %s', async (_, spec, cause) => {
  expect((await runBridge(new World(), spec)).failure.cause).toBe(cause);
});
