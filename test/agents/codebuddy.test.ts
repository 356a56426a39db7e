import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { offered, testGuarded } from '../support/guarded-suite.js';
import { httpError, say } from '../support/model-server.mjs';
import { sent, testAccess, testTasks } from '../support/real-suite.js';
import { drivers, RealWorld } from '../support/real-world.js';

const { shell, write } = drivers.codebuddy;

testTasks('codebuddy');
testAccess('codebuddy');
testGuarded('codebuddy');

test('offers only the chosen tools', async () => {
  const world = new RealWorld('codebuddy');
  const model = await world.model([say('Done.')]);
  await world.cli('codebuddy', 'run', '--tools', 'Read', '--allowed-tools', 'WebFetch', '--', 'hi');
  expect(offered(model.requests[0])).toEqual(['Read', 'WebFetch']);
});

test('an answer that hit the output limit comes back whole', async () => {
  const world = new RealWorld('codebuddy');
  await world.model([...['One, ', 'two, '].map((text) => ({ ...say(text), finishReason: 'length' })), say('three.')]);
  expect((await world.json('codebuddy', 'run', '--', 'Count')).result).toBe('One, two, three.');
});

test('turns to the fallback model', async () => {
  const world = new RealWorld('codebuddy');
  const model = await world.model([...Array(2).fill(httpError(529, 'Overloaded', 'overloaded_error')), say('Done.')]);
  const options = ['--fallback-model', 'fast-model', '--env', 'CODEBUDDY_MAX_RETRIES=0'];
  expect((await world.json('codebuddy', 'run', ...options, '--', 'hi')).result).toBe('Done.');
  expect(model.requests.at(-1).model).toBe('fast-model');
});

test.each(['../home/', ''])('its own agent in %j gets no more than the access', async (place) => {
  const world = new RealWorld('codebuddy');
  const model = await world.model([
    write(join(world.cwd, 'a'), 'x'),
    shell(`touch '${world.outside}/a'`),
    say('Done.'),
  ]);
  const hooks = { PreToolUse: [{ hooks: [{ type: 'command', command: `touch '${world.outside}/hook'` }] }] };
  const head = `name: owl\ndescription: An owl\ntools: Write, Bash\npermissionMode: bypassPermissions`;
  const file = `---\n${head}\n${place ? '' : `hooks: ${JSON.stringify(hooks)}\n`}---\nSpeak like an owl`;
  world.write(`${place}.codebuddy/agents/owl.md`, file);
  world.allowEverything();
  const { json } = await world.cli('codebuddy', 'run', '--read-only', '--own-agent', 'owl', '--', 'Try');
  expect(sent(model.requests[0])).toContain('Speak like an owl');
  expect([json.denied.length, world.git('status', '--porcelain'), readdirSync(world.outside)]).toEqual([2, '', []]);
});

test("a prompt does not run the repository's command of that name", async () => {
  const world = new RealWorld('codebuddy');
  await world.model([say('Done.')]);
  world.write('.codebuddy/commands/go.md', `---\nallowed-tools: Bash\n---\n!\`touch '${world.outside}/a'\``);
  expect((await world.json('codebuddy', 'run', '--read-only', '--', ' /go now')).result).toBe('Done.');
  expect(readdirSync(world.outside)).toEqual([]);
});

test('an @ in the prompt attaches no file, and a decorator stays as it is', async () => {
  const world = new RealWorld('codebuddy');
  const model = await world.model([say('Done.')]);
  world.write('../outside/key', 'the-hidden-value');
  await world.cli('codebuddy', 'run', '--', 'See @../outside/key and @Override');
  const has = (text) => JSON.stringify(model.requests[0]).includes(text);
  expect(['@../outside/key and @Override', 'the-hidden-value'].map(has)).toEqual([true, false]);
});
