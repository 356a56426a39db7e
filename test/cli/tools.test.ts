import { expect, test } from 'vitest';
import { expectRefusal, StandInWorld } from '../support/world.js';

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
