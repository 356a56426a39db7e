// The real CLIs as the primary agent: they find the skill, and hand out work as it says.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { copyProject } from '../support/checkout.js';
import { say } from '../support/model-server.mjs';
import { PAGES, shellLinesIn } from '../support/pages.js';
import { drivers, RealWorld } from '../support/real-world.js';
import { eventually, wordsOf } from '../support/world.js';

const textOf = ({ messages }) => messages.map(({ content }) => content).join('\n');
const lastOf = ({ messages }) => messages.findLast(({ role }) => role === 'tool').content;
const replyIn = (request) => JSON.parse(/^\{.*\}$/m.exec(lastOf(request))[0]);

/** Gives one CLI a model of its own. */
async function modelFor(world, agent, replies) {
  const model = await world.model(replies, undefined, [agent]);
  return model.requests;
}

async function installPlugin(world, host) {
  // A plugin's `npm ci` would find no network.
  const clone = copyProject(world.folder('clone'), (name) => name !== 'package-lock.json');
  const lines = new Set(PAGES.flatMap(shellLinesIn).filter((line) => line.startsWith(`${host} plugin `)));
  expect(lines.size).toBe(2);
  for (const line of lines) await world.output(wordsOf(line), { cwd: clone });
  return clone;
}

test('in Claude Code, /subagent-cli leads to two Codex workers at once, and the short cuts work', async () => {
  const world = new RealWorld('claude', 'codex');
  const clone = await installPlugin(world, 'claude');
  for (const target of ['.', '.claude-plugin/plugin.json'])
    expect(await world.output(['claude', 'plugin', 'validate', '--strict', target], { cwd: clone })).toMatch(
      /Validation passed/,
    );

  // Neither worker is answered until both have asked.
  const workers = await modelFor(world, 'codex', async (request) => {
    await eventually(() => expect(workers).toHaveLength(2));
    return say(`About ${/Describe (\w+)/.exec(textOf(request))[1]}.`);
  });
  const commandIn = (request) => /`(node "[^"$]+")/.exec(textOf(request))[1];
  const host = await modelFor(world, 'claude', (request) => {
    const commands = [
      ...['cats', 'dogs'].map((id) => `run --agent codex --access read --task-id ${id} --bg -- "Describe ${id}"`),
      'wait cats dogs --timeout 60s',
    ];
    const shortCut = /cjs" ([\w -]+)` with the arguments below.*Arguments: (\w*)/s.exec(textOf(request));
    const next = (shortCut ? [shortCut.slice(1).join(' ')] : commands)[
      request.messages.filter(({ role }) => role === 'tool').length
    ];
    return next ? drivers.claude.shell(`${commandIn(request)} ${next}`) : say('Done.');
  });
  const ask = (prompt) => world.output(['claude', '-p', prompt, '--allowedTools', 'Bash']);
  expect(await ask('/subagent-cli ask Codex about cats and dogs')).toBe('Done.\n');
  expect(replyIn(host.at(-1)).tasks.map(({ result }) => result)).toEqual(['About cats.', 'About dogs.']);

  await ask('/subagent-cli:result dogs');
  expect(replyIn(host.at(-1))).toMatchObject({ task_id: 'dogs', result: 'About dogs.' });
  for (const verb of ['status', 'cancel']) {
    await ask(`/subagent-cli:${verb} cats`);
    expect(replyIn(host.at(-1))).toMatchObject({ task_id: 'cats', status: 'completed' });
  }
  await ask('/subagent-cli:review');
  expect(replyIn(host.at(-1))).toMatchObject({
    error: 'invalid_usage',
    detail: expect.stringMatching(/no .*change|nothing/i),
  });
});

test.each([
  ['install', (world) => world.cli('install', '--host', 'claude')],
  ['a clone', (world) => copyProject(world.folder('home/.claude/skills/subagent-cli'))],
])('Claude Code takes the skill from %s, with the path of its bundle', async (_, provide) => {
  const world = new RealWorld('claude');
  await provide(world);
  const { requests } = await world.model([say('Done.')]);
  await world.output(['claude', '-p', '/subagent-cli']);
  expect(existsSync(/stands for `node "([^"]+)"/.exec(textOf(requests[0]))[1])).toBe(true);
});

test.each([
  ['the plugin', (world) => installPlugin(world, 'codex')],
  ['install', (world) => world.cli('install', '--host', 'codex')],
  ['install --project', (world) => world.cli('install', '--host', 'codex', '--project')],
])('Codex lists the skill once through %s, and its bundle is where it says', async (_, provide) => {
  const world = new RealWorld('codex');
  const { requests } = await world.model([say('Done.')]);
  await provide(world);
  await world.output(['codex', 'exec', 'hi']);
  const text = textOf(requests[0]);
  const listed = [...text.matchAll(/^- .*subagent-cli.*\(file: (.*)\)$/gm)].map(([, file]) => file);
  expect(listed, text).toHaveLength(1);
  const file = listed[0].replace(/^r\d+/, (name) => new RegExp(`\`${name}\` = \`(.*)\``).exec(text)[1]);
  const [, path] = /absolute path of `(.*?)`/.exec(world.read(file, '/'));
  expect((await world.call(['status'], { bundle: resolve(file, '..', path) })).json).toEqual([]);
});

test.each(
  ['opencode', 'gemini', 'copilot'].flatMap((host) => [[host], [host, '--project']]).map((words) => words.join(' ')),
)('the skill is found after install --host %s', async (words) => {
  const [host, ...flags] = words.split(' ');
  const world = new RealWorld(host);
  const { requests } = await world.model([say('Done.')]);
  world.write('../home/.gemini/trustedFolders.json', { [world.cwd]: 'TRUST_FOLDER' });
  await world.cli('install', '--host', host, ...flags);
  await world.output(drivers[host].argv([]), { input: 'hi' });
  expect(JSON.stringify(requests).match(/<name>subagent-cli<\/name>.{0,40}Delegate work to other/g)).toHaveLength(1);
});
