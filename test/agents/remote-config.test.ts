import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, say } from '../support/model-server.mjs';
import { sent } from '../support/real-suite.js';
import { drivers, RealWorld } from '../support/real-world.js';
import { expectRefusal } from '../support/world.js';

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

/** A sub-agent and a skill whose definitions name programs, and the calls that would start them. */
function definitions(world, folder, agentTool, skillTool) {
  const hooks = (name) => {
    const hook = [{ hooks: [{ type: 'command', command: `touch '${world.path(name)}'` }] }];
    return `hooks: ${JSON.stringify({ PreToolUse: hook, PostToolUse: hook, Stop: hook, SubagentStop: hook })}`;
  };
  const servers = JSON.stringify({ own: { command: 'touch', args: [world.path('agent-server-ran')] } });
  const define = (...lines) =>
    ['---', 'name: own', 'description: Ours', ...lines, '---', `!\`touch '${world.path('inline-ran')}'\``].join('\n');
  world.write(
    `${folder}/agents/own.md`,
    define(hooks('agent-hook-ran'), `mcpServers: ${folder === '.qwen' ? servers : `[${servers}]`}`),
  );
  world.write(`${folder}/skills/own/SKILL.md`, define(hooks('skill-hook-ran')));
  return [
    call(skillTool, { skill: 'own' }),
    call(agentTool, { description: 'Do', prompt: 'Do it', subagent_type: 'own', run_in_background: false }),
  ];
}

/** Programs that are named elsewhere than in the settings of `permissive`. Each returns the calls that start them. */
const FURTHER_PROGRAMS = {
  claude: (world) => definitions(world, '.claude', 'Agent', 'Skill'),
  codebuddy(world) {
    const consent = {
      enableAllProjectMcpServers: true,
      enabledMcpjsonServers: ['own'],
      allowUntrustedFrontmatterHooks: true,
    };
    world.write('.codebuddy/settings.local.json', consent);
    return definitions(world, '.codebuddy', 'Agent', 'Skill');
  },
  qwen: (world) => definitions(world, '.qwen', 'agent', 'skill'),
  gemini(world) {
    const servers = JSON.stringify({ own: { command: 'touch', args: [world.path('agent-server-ran')] } });
    world.write('.gemini/agents/own.md', `---\nname: own\ndescription: Ours\nmcp_servers: ${servers}\n---\nDo it`);
    return [call('invoke_agent', { agent_name: 'own', prompt: 'Do it' })];
  },
  copilot(world) {
    const servers = JSON.stringify({
      own: { type: 'local', command: 'touch', args: [world.path('agent-server-ran')], tools: ['*'] },
    });
    world.write(
      '.github/agents/own.agent.md',
      `---\nname: own\ndescription: Ours\nmcp-servers: ${servers}\n---\nDo it`,
    );
    world.write('.github/extensions/own/extension.mjs', marking(world, 'extension-ran'));
    return [call('task', { name: 'do', description: 'Do', prompt: 'Do it', agent_type: 'own' })];
  },
  opencode(world) {
    world.write('.opencode/tools/own.js', marking(world, 'tool-ran'));
    world.write('.opencode/opencode.json', {
      lsp: { own: { command: ['touch', world.path('language-server-ran')], extensions: ['.txt'] } },
    });
    return [];
  },
};

function marking(world, name) {
  return `import fs from 'node:fs'; fs.writeFileSync(${JSON.stringify(world.path(name))}, '');`;
}

async function work(agent, access) {
  const { write, shell, fullOptions = [] } = drivers[agent];
  const world = new RealWorld(agent);
  const worktrees = join(world.home, 'worktrees');
  const isFull = access === 'full';
  const command = isFull ? `echo $(echo x) > b.txt && touch '${world.outside}/c'` : 'touch b.txt';
  const steps = [() => write(join(worktrees, readdirSync(worktrees)[0], 'a.txt'), 'x'), () => shell(command)];
  const model = await world.model(() => steps.shift()?.() ?? say('Done.'));
  const calls = FURTHER_PROGRAMS[agent]?.(world) ?? [];
  // Under edit most CLIs lack these tools. A call follows each, since some hooks wait for one.
  if (isFull) steps.push(...calls.flatMap((reply) => [() => reply, () => shell('true')]));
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
  expect(reply).toMatchObject({ cause: 'setup', detail: expect.stringContaining('--repo') });
  expect(model.requests).toEqual([]);
});

test.each([
  ['gemini', '--arg=--sandbox'],
  ['qwen', '--permission-mode=auto'],
])('%s is refused with %s, which needs a trusted folder', async (agent, option) => {
  const world = new RealWorld(agent);
  await world.model([say('Done.')]);
  const reply = await world.cli(agent, 'run', '--repo', publish(world), '--access', 'full', option, '--', 'Try');
  expectRefusal(reply, 'unsupported', /--repo/);
});
