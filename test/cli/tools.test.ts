import { expect, test } from 'vitest';
import { expectRefusal, LOGGED_OUT, StandInWorld } from '../support/world.js';

test.each([
  ['Grep', 'Grep'],
  ['"Read,Edit,Bash(ls),WebFetch"', 'Read,WebFetch'],
])("under read, a profile's tools %s leave %s", async (tools, offered) => {
  const world = new StandInWorld();
  world.configure(`agents:\n  claude: { tools: ${tools} }`);
  const { command } = await world.json('claude', 'run', '--dry-run', '--read-only', '--', 'hi');
  expect(command[command.indexOf('--tools') + 1]).toBe(offered);
});

test('under read, tools that write are refused if they are typed, or are all that a profile offers', async () => {
  const world = new StandInWorld();
  world.configure('agents:\n  claude: { tools: Edit }');
  const run = (...options) => world.json('claude', 'run', '--dry-run', '--read-only', ...options, '--', 'hi');
  expect([await run('--tools', 'Read,Bash'), await run()]).toMatchObject([
    { error: 'invalid_usage', detail: expect.stringContaining('--tools Bash could change files') },
    { error: 'invalid_config', detail: expect.stringContaining('agents.claude.tools: --tools Edit') },
  ]);
});

test('a list of tools with no name in it is refused', async () => {
  expectRefusal(await new StandInWorld().cli('copilot', 'run', '--tools', ' ,', '--', 'x'), 'invalid_usage', /--tools/);
});

test("`read` narrows a writer's tools for a resumed task, a reading worker and a fallback that reads", async () => {
  const world = new StandInWorld();
  world.configure({
    agents: { reader: { extends: 'claude', access: 'read' }, few: { extends: 'claude', tools: 'Read,Edit' } },
  });
  world.script('t', LOGGED_OUT);
  await world.cli('run', '--task-id', 't', '--agent', 'few', '--', 't');
  await world.cli('resume', 't', '--access', 'read', '--wait');
  await world.call(['few', 'run', '--', 't'], { env: { SUBAGENT_ACCESS: 'read' } });
  await world.cli('run', '--tools', 'Read,Edit', '--fallback', 'reader', '--', 't');
  const offered = world.starts('t').map(({ args }) => args[args.indexOf('--tools') + 1]);
  expect(offered).toEqual(['Read,Edit', 'Read', 'Read', 'Read,Edit', 'Read']);
});
