import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, say } from '../support/model-server.mjs';
import { sent, testAccess, testTasks } from '../support/real-suite.js';
import { drivers, RealWorld } from '../support/real-world.js';

const { read, write, shell } = drivers.claude;

testTasks('claude');
testAccess('claude');

test('takes a model alias and a system prompt, and forks', async () => {
  const world = new RealWorld('claude');
  const model = await world.model([say('Done.')]);
  const first = await world.json(
    'claude',
    'run',
    '-m',
    'sonnet',
    '--system-prompt',
    'Be\nan owl',
    '--effort',
    'low',
    '--',
    'Remember the zebra',
  );
  const fork = await world.json('send', first.task_id, '--fork', '--', 'Go on');
  expect([fork.session_id === first.session_id, fork.usage]).toEqual([false, first.usage]);
  expect([model.requests[1].model, sent(model.requests[1])]).toEqual([
    expect.stringContaining('sonnet'),
    expect.stringMatching(/an owl.*zebra.*Go on/),
  ]);
});

test('under edit it deletes a file and writes to the temporary folder', async () => {
  const world = new RealWorld('claude');
  await world.model([shell('rm README.md'), write(join(world.env.TMPDIR, 'scratch'), 'x'), say('Done.')]);
  expect((await world.json('claude', 'run', '--', 'Try')).changed_files).toEqual(['README.md']);
  expect(readdirSync(world.env.TMPDIR)).toContain('scratch');
});

test.each(['read', 'edit'])("keeps the project's deny rules and instructions under %s", async (access) => {
  const world = new RealWorld('claude');
  const model = await world.model([read(join(world.cwd, '.env')), say('Done.')]);
  world.allowEverything();
  await world.cli('claude', 'run', '--access', access, '--', 'Try');
  expect(['denied', 'the-hidden-value', 'AGENTS.md'].map((text) => sent(model.requests[1]).includes(text))).toEqual([
    true,
    false,
    true,
  ]);
});

test('under edit it writes no memory and makes no worktree', async () => {
  const world = new RealWorld('claude');
  const memory = world.path('home/.claude/projects', world.cwd.replace(/[^a-zA-Z0-9]/g, '-'), 'memory/MEMORY.md');
  const isolated = call('Agent', {
    description: 'Do',
    prompt: 'Do it',
    subagent_type: 'general-purpose',
    isolation: 'worktree',
  });
  const model = await world.model([write(memory, 'x'), isolated, say('Done.')]);
  await world.cli('claude', 'run', '--', 'Try');
  expect([existsSync(memory), model.requests.length]).toEqual([false, 3]);
});

test('an answer that hit the output limit comes back whole', async () => {
  const world = new RealWorld('claude');
  await world.model([...['One, ', 'two, '].map((text) => ({ ...say(text), finishReason: 'length' })), say('three.')]);
  expect((await world.json('claude', 'run', '--', 'Count')).result).toBe('One, two, three.');
});

test('as root, it says what full access needs', async () => {
  const world = new RealWorld('claude');
  await world.model([say('Done.')]);
  expect((await world.json('claude', 'run', '--access', 'full', '--', 'hi')).action).toMatch(/not root.*IS_SANDBOX=1/);
});

test('an @ in the prompt attaches no file', async () => {
  const world = new RealWorld('claude');
  const model = await world.model([say('Done.')]);
  world.write('../outside/key', 'the-hidden-value');
  await world.cli('claude', 'run', '--', 'See @../outside/key');
  expect(['See @../outside/key', 'the-hidden-value'].map((text) => sent(model.requests[0]).includes(text))).toEqual([
    true,
    false,
  ]);
});
