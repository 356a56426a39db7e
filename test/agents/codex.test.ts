import { join } from 'node:path';
import { expect, test } from 'vitest';
import { say } from '../support/model-server.mjs';
import { sent, testAccess, testTasks } from '../support/real-suite.js';
import { RealWorld } from '../support/real-world.js';

testTasks('codex');
testAccess('codex');

test('under read it is pointed to the instructions that it no longer loads', async () => {
  const world = new RealWorld('codex');
  const model = await world.model([say('Done.')]);
  world.allowEverything();
  await world.cli('codex', 'run', '--access', 'read', '--', 'hi');
  expect(sent(model.requests[0])).toContain(join(world.cwd, 'AGENTS.md'));
});

test('takes a system prompt, and forks', async () => {
  const world = new RealWorld('codex');
  const model = await world.model([say('Done.')]);
  const first = await world.json(
    'codex',
    'run',
    '--system-prompt',
    'Be an owl',
    '--effort',
    'low',
    '--',
    'Remember the zebra',
  );
  const fork = await world.json('send', first.task_id, '--fork', '--', 'Go on');
  expect([fork.session_id === first.session_id, fork.usage]).toEqual([false, first.usage]);
  expect(sent(model.requests[1])).toMatch(/Be an owl.*zebra.*Go on/);
});
