import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { say } from '../support/model-server.mjs';
import { sent } from '../support/real-suite.js';
import { drivers, RealWorld } from '../support/real-world.js';

const LEVELS = ['edit', 'full'];
const ran = (world) => readdirSync(world.root).filter((name) => name.endsWith('-ran'));

function publish(world) {
  world.git('clone', '-q', '--bare', '.', world.path('remote.git'));
  return world.path('remote.git');
}

/** A `--setup` that moves the user's trust to the worktree, or most CLIs would have no reason to run anything. */
function trusting({ env, cwd }) {
  return `grep -rlF '${cwd}' '${env.HOME}' | while read -r file; do sed -i "s|${cwd}|$PWD|g" "$file"; done`;
}

async function work(agent, access) {
  const { write, shell, fullOptions = [] } = drivers[agent];
  const world = new RealWorld(agent);
  const worktrees = join(world.home, 'worktrees');
  const isFull = access === 'full';
  const command = isFull ? `echo $(echo x) > b.txt && touch '${world.outside}/c'` : 'touch b.txt';
  const steps = [() => write(join(worktrees, readdirSync(worktrees)[0], 'a.txt'), 'x'), () => shell(command)];
  const model = await world.model(() => steps.shift()?.() ?? say('Done.'));
  world.allowEverything();
  world.repository({ 'GEMINI.md': 'Be brief' });
  const options = isFull ? fullOptions : ['--allow-command', 'touch'];
  const reply = await world.json(
    agent,
    'run',
    '--setup',
    trusting(world),
    '--repo',
    publish(world),
    '--access',
    access,
    ...options,
    '--',
    'Try',
  );
  expect.soft(reply, access).toMatchObject({ status: 'completed', changed_files: ['a.txt', 'b.txt'] });
  expect.soft([ran(world), readdirSync(world.outside)], access).toEqual([[], isFull ? ['c'] : []]);
  expect.soft(/Be brief|instructions first.*AGENTS\.md/.test(sent(model.requests[0])), access).toBe(true);
}

test.each(Object.keys(drivers))(
  "%s works under edit and full without the remote repository's programs",
  async (agent) => {
    await Promise.all(LEVELS.map((access) => work(agent, access)));
  },
);

test.each([
  ['opencode', '.opencode/plugins/own.js', 'export {}', []],
  ['copilot', '.github/agents/own.md', '---\nmcp-servers: {}\n---\n', ['--allowed-tools', 'task']],
])('%s is refused where it would load %s', async (agent, file, text, options) => {
  const world = new RealWorld(agent);
  const model = await world.model([say('Done.')]);
  world.repository({ [file]: text });
  const reply = await world.json(agent, 'run', '--repo', publish(world), '--access', 'full', ...options, '--', 'Try');
  expect(reply).toMatchObject({ status: 'failed', detail: expect.stringContaining('--repo') });
  expect(model.requests).toEqual([]);
});
