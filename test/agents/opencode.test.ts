import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { call, failingServer, say } from '../support/model-server.mjs';
import { sent, testAccess, testTasks } from '../support/real-suite.js';
import { drivers, RealWorld } from '../support/real-world.js';
import { HANG, StandInWorld } from '../support/world.js';

const { read, write, shell } = drivers.opencode;
const offered = (request) => request.tools.map((tool) => tool.function.name).sort();
const patch = (...lines) =>
  call('apply_patch', { patchText: ['*** Begin Patch', ...lines, '*** End Patch'].join('\n') });
const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';

testTasks('opencode');
testAccess('opencode');

test('takes a model, an effort, a system prompt and an image, forks, and stores no key', async () => {
  const world = new RealWorld('opencode');
  const model = await world.model([say('Done.')]);
  world.write('a.png', Buffer.from(PIXEL, 'base64'));
  const first = await world.json(
    'opencode',
    'run',
    '--system-prompt',
    'Be\n"an owl" {env:HOME}',
    '--files',
    'a.png',
    '--',
    'Remember the zebra',
  );
  expect(sent(model.requests[0])).toMatch(/an owl.{3}\{env:HOME\}.*image_url/);
  const fork = await world.json(
    'opencode',
    'run',
    '--resume',
    first.session_id,
    '--fork-session',
    '-m',
    'mock/gpt-5',
    '--effort',
    'deep',
    '--',
    'Go on',
  );
  expect([fork.status, fork.session_id === first.session_id, fork.usage]).toEqual(['completed', false, first.usage]);
  expect(model.requests[1]).toMatchObject({ model: 'gpt-5', reasoning_effort: 'high' });
  expect(sent(model.requests[1])).toMatch(/zebra.*Go on/);
  expect(JSON.stringify(world.stateFiles())).not.toContain('dummy-key');
});

test("under edit it stops what OpenCode's own rules miss", async () => {
  const world = new RealWorld('opencode');
  world.repository({ 'test.sh': 'env > environment' });
  symlinkSync(world.outside, join(world.cwd, 'link'));
  symlinkSync(join(world.outside, 'new'), join(world.cwd, 'dangling'));
  const refused = [
    shell(`> '${world.outside}/bare'`),
    shell(`(sh test.sh) > '${world.outside}/grouped'`),
    shell(`sh test.sh $(touch '${world.outside}/substituted')`),
    call('bash', { command: 'sh test.sh', workdir: world.outside, description: 'Elsewhere' }),
    write(join(world.cwd, 'link/a'), 'x'),
    write(join(world.cwd, 'dangling'), 'x'),
    write(join(world.cwd, '.opencode/plugin/a.js'), 'x'),
    write('opencode.json', '{}'),
  ];
  await world.model([...refused, shell('sh test.sh'), write(join(world.env.TMPDIR, 'scratch'), 'x'), say('Done.')]);
  const json = await world.json('opencode', 'run', '--allow-command', 'sh test.sh', '--', 'Try');
  expect([json.changed_files, json.denied.length]).toEqual([['environment'], refused.length]);
  expect([readdirSync(world.outside), existsSync(join(world.env.TMPDIR, 'scratch'))]).toEqual([[], true]);
  const inherited = readFileSync(join(world.cwd, 'environment'), 'utf8').match(/^(npm_config_fetch|\w+_CONFIG).*/gm);
  expect(inherited).toEqual([`OPENCODE_CONFIG_CONTENT=${world.env.OPENCODE_CONFIG_CONTENT}`]);
});

test('under edit a patch cannot move a file into .git', async () => {
  const world = new RealWorld('opencode');
  await world.model([
    patch('*** Update File: README.md', '*** Move to: .git/hooks/x', '@@', '-A project', '+x'),
    patch('*** Add File: a', '+x'),
    say('Done.'),
  ]);
  const json = await world.json('opencode', 'run', '-m', 'mock/gpt-5', '--', 'Try');
  expect(json).toMatchObject({ changed_files: ['a'], denied: [{ tool: 'apply_patch', allow: '--access full' }] });
});

test.each(['read', 'edit'])(
  "keeps the user's and the project's deny rules, and the instructions, under %s",
  async (access) => {
    const world = new RealWorld('opencode');
    const names = ['.env', 'by-user', 'by-project'];
    const model = await world.model([
      ...[...names, 'README.md'].map((name) => read(join(world.cwd, name))),
      write('a', 'x'),
      say('Done.'),
    ]);
    world.write(
      '../home/.config/opencode/opencode.jsonc',
      '{"permission": {"*": "ask", "read": {"*by-user": "deny"}}, /* */}',
    );
    world.repository({
      ...Object.fromEntries(names.map((name) => [name, 'the-hidden-value'])),
      'opencode.json': { $schema: 'https://opencode.ai/config.json', permission: { read: { '*by-project': 'deny' } } },
      'AGENTS.md': 'Be brief',
    });
    const json = await world.json('opencode', 'run', '--access', access, '--', 'Try');
    const seen = ['the-hidden-value', 'A project', 'AGENTS.md'].map((text) =>
      sent(model.requests.at(-1)).includes(text),
    );
    expect([json.status, ...seen, existsSync(join(world.cwd, 'a'))]).toEqual([
      'completed',
      false,
      true,
      true,
      access === 'edit',
    ]);
  },
);

test('its own agent does not widen the access, and must exist', async () => {
  const world = new RealWorld('opencode');
  const model = await world.model([shell(`touch '${world.outside}/a'`), write('a', 'x'), say('Done.')]);
  world.write(
    '../home/.config/opencode/agent/owl.md',
    '---\nmode: primary\npermission:\n  bash: allow\n  edit: allow\n---\nYou are an owl',
  );
  const json = await world.json('opencode', 'run', '--own-agent', 'owl', '--access', 'read', '--', 'Try');
  expect([json.denied.length, readdirSync(world.outside), world.git('status', '--porcelain')]).toEqual([2, [], '']);
  expect(sent(model.requests[0])).toContain('You are an owl');
  expect((await world.json('opencode', 'run', '--own-agent', 'nonesuch', '--', 'Try')).detail).toContain(
    '"nonesuch" not found',
  );
});

test('offers only --tools, and grants --allowed-tools', async () => {
  const world = new RealWorld('opencode');
  const model = await world.model([shell('touch a'), shell('touch a b'), shell('mkdir -p c'), say('Done.')]);
  const tools = ['--tools', 'Bash,Read,WebFetch', '--allowed-tools', 'Bash(touch a),Bash(mkdir *),WebFetch'];
  await world.cli('opencode', 'run', ...tools, '--', 'Try');
  expect(offered(model.requests[0])).toEqual(['bash', 'read', 'webfetch']);
  expect(['a', 'b', 'c'].map((name) => existsSync(join(world.cwd, name)))).toEqual([true, false, true]);
});

test('runs nothing without its plugin', async () => {
  const world = new RealWorld('opencode');
  const model = await world.model([say('Done.')]);
  expect((await world.json('opencode', 'run', '--env', 'OPENCODE_PURE=1', '--', 'hi')).detail).toContain(
    'did not load',
  );
  expect(
    (await world.json('opencode', 'run', '--agent', 'build', '--env', 'OPENCODE_PURE=1', '--', 'hi')).detail,
  ).toContain('did not load');
  expect(model.requests).toEqual([]);
});

test('tells when it is done, so that one that then hangs is not waited for', async () => {
  const world = new RealWorld('opencode');
  await world.model([say('Done.')]);
  const { task_id } = await world.json('opencode', 'run', '--agent', 'build', '--', 'hi');
  const [stdout, stderr] = await Promise.all(
    ['--raw', '--stderr'].map(async (flag) =>
      (await world.start(['logs', task_id, flag]).done).stdout.trim().split('\n'),
    ),
  );
  const steps = [
    { silent: true },
    ...stderr.map((line) => ({ stderr: line })),
    ...stdout.map((line) => ({ line })),
    HANG,
  ];
  expect((await new StandInWorld().run('t', steps, '--agent', 'opencode')).json).toMatchObject({
    status: 'completed',
    result: 'Done.',
  });
});

test('runs nothing in a session of another folder', async () => {
  const world = new RealWorld('opencode');
  const model = await world.model([say('Done.')]);
  const { session_id } = await world.json('opencode', 'run', '--', 'hi');
  const moved = await world.json(
    'opencode',
    'run',
    '--cwd',
    world.outside,
    '--resume',
    session_id,
    '--timeout',
    '30s',
    '--',
    'hi',
  );
  expect([moved.cause, model.requests.length]).toEqual(['session', 1]);
});

test("refuses read where the project's plugins would run", async () => {
  const world = new RealWorld('opencode');
  await world.model([say('Done.')]);
  world.write('.opencode/plugins/own.js', 'export {}');
  expect(await world.json('opencode', 'run', '--access', 'read', '--', 'hi')).toMatchObject({ error: 'unsupported' });
});

test.each([
  ['GoUsageLimitError', 'usage_limit'],
  ['error', 'rate_limit'],
])('is stopped when a 429 (%s) makes it wait for an hour', async (type, cause) => {
  const world = new RealWorld('opencode');
  const server = await failingServer(429, { type, message: 'Not now' }, { 'retry-after': '3600' });
  onTestFinished(() => server.stop());
  world.use(server.url);
  const json = await world.json('opencode', 'run', '--timeout', '40s', '--', 'hi');
  expect([json.cause, Math.round((Date.parse(json.reset_at) - Date.now()) / 60_000)]).toEqual([cause, 60]);
});

test.each(['edit', 'full'])("runs the project's formatter only under full (%s)", async (access) => {
  const world = new RealWorld('opencode');
  await world.model([write('a.txt', 'x'), say('Done.')]);
  world.allowEverything();
  await world.cli('opencode', 'run', '--access', access, '--', 'Try');
  expect(existsSync(world.path('hook-ran'))).toBe(access === 'full');
});
