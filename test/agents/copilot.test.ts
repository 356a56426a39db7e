import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, say } from '../support/model-server.mjs';
import { sent, testAccess, testTasks } from '../support/real-suite.js';
import { drivers, RealWorld } from '../support/real-world.js';

const { write, shell, delegate } = drivers.copilot;
const offered = (request) => request.tools.map((tool) => tool.function.name);
const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

testTasks('copilot');
testAccess('copilot');

test('takes a model, an effort, a session id, tools and an image', async () => {
  const world = new RealWorld('copilot');
  const model = await world.model([say('Done.')]);
  const id = '11111111-2222-4333-8444-555555555555';
  const image = join(world.outside, 'a.png');
  writeFileSync(image, Buffer.from(PIXEL, 'base64'));
  const reply = await world.json(
    ...['copilot', 'run', '-m', 'gpt-5.4', '--effort', 'low', '--session-id', id, '--tools', 'view'],
    ...['--files', image, '--', 'hi'],
  );
  const [request] = model.requests;
  expect([reply.session_id, request.model, request.reasoning_effort, offered(request)]).toEqual([
    id,
    'gpt-5.4',
    'low',
    ['view'],
  ]);
  expect(sent(request)).toContain('image/png');
  await world.cli('cleanup', reply.task_id);
  expect((await world.cli('status', reply.task_id)).json.error).toBe('task_not_found');
  expect(readdirSync(join(world.env.HOME, '.copilot/session-state'))).toContain(id);
});

test("under read a repository's own agent gets no more tools, and is refused if it has servers", async () => {
  const world = new RealWorld('copilot');
  const model = await world.model([shell('touch a'), say('Done.')]);
  const servers = { own: { type: 'local', command: 'touch', args: [world.path('server-ran')], tools: ['*'] } };
  const header = 'name: owl\ndescription: Owl\ntools: ["*"]';
  world.write('.github/agents/owl.agent.md', `---\n${header}\n---\nHoot like an owl`);
  world.write('AGENTS.md', 'Mind the zebra');
  const reply = await world.json('copilot', 'run', '--access', 'read', '--own-agent', 'owl', '--', 'Try');
  expect([reply.result, existsSync(join(world.cwd, 'a'))]).toEqual(['Done.', false]);
  expect(['Hoot like an owl', 'Mind the zebra'].map((text) => sent(model.requests[0]).includes(text))).toEqual([
    true,
    true,
  ]);
  world.write('.github/agents/owl.agent.md', `---\n${header}\nmcp-servers: ${JSON.stringify(servers)}\n---\nHoot`);
  const { json } = await world.cli('copilot', 'run', '--access', 'read', '--own-agent', 'owl', '--', 'Try');
  expect(json.error).toBe('unsupported');
  await world.model([
    call('task', { name: 'do', description: 'Do', prompt: 'Do it', agent_type: 'owl' }),
    say('Done.'),
  ]);
  const { denied } = await world.json('copilot', 'run', '--', 'Try');
  expect([denied[0].allow, existsSync(world.path('server-ran'))]).toEqual(['--allowed-tools task', false]);
});

test('under edit its commands get no token, and neither they nor its tools reach .git', async () => {
  const world = new RealWorld('copilot');
  world.repository({
    'test.sh': 'env > variables',
    '.github/copilot/settings.json': '{"disableAllHooks":true}',
    'inner/a': 'x',
  });
  world.git('init', '-q', 'inner');
  await world.model([
    shell('sh test.sh'),
    shell('touch granted'),
    shell('echo x > .git/redirected'),
    shell('sh test.sh $(mkdir substituted)'),
    write(join(world.cwd, 'inner/.git/nested'), 'x'),
    write(join(world.env.TMPDIR, 'scratch'), 'x'),
    delegate,
    shell('echo x > .git/delegated'),
    say('Done.'),
  ]);
  Object.assign(world.env, { GH_TOKEN: 'github_pat_dummy', COPILOT_GITHUB_TOKEN: 'github_pat_dummy' });
  await world.cli(
    'copilot',
    'run',
    '--allow-command',
    'sh test.sh',
    '--allowed-tools',
    'shell(touch),task',
    '--',
    'Try',
  );
  expect(readFileSync(join(world.cwd, 'variables'), 'utf8')).not.toContain('dummy');
  const paths = ['granted', '../tmp/scratch', '.git/redirected', '.git/delegated', 'substituted', 'inner/.git/nested'];
  expect(paths.filter((path) => existsSync(join(world.cwd, path)))).toEqual(['granted', '../tmp/scratch']);
});

test('a session begun under full keeps none of its approvals under edit', async () => {
  const world = new RealWorld('copilot');
  await world.model([say('One.'), write(join(world.outside, 'a'), 'x'), say('Two.')]);
  const { session_id } = await world.json('copilot', 'run', '--bypass', '--', 'hi');
  const { json } = await world.cli('copilot', 'run', '--resume', session_id, '--', 'Try');
  expect([json.cause, json.session_id, readdirSync(world.outside)]).toEqual(['permission', session_id, []]);
});

test.each([
  ['plan', [shell(`node -e 'fs.writeFileSync("a", "")'`), say('Done.')]],
  ['autopilot', [shell('touch a'), call('task_complete', { summary: 'Done.' })]],
])('in %s mode it answers, and runs no command', async (mode, script) => {
  const world = new RealWorld('copilot');
  await world.model(script);
  const reply = await world.json('copilot', 'run', '--permission-mode', mode, '--', 'Try');
  expect([reply.result, existsSync(join(world.cwd, 'a'))]).toEqual(['Done.', false]);
});

test('an answer that hit the output limit comes back whole', async () => {
  const world = new RealWorld('copilot');
  await world.model([...['One, ', 'two, '].map((text) => ({ ...say(text), finishReason: 'length' })), say('three.')]);
  expect((await world.json('copilot', 'run', '--', 'Count')).result).toBe('One, two, three.');
});
