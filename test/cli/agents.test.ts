import { appendFileSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { expectRefusal, StandInWorld } from '../support/world.js';

test('`agents` lists all, asks each for its version once, and shows no key', async () => {
  const world = new StandInWorld(['claude']);
  world.configure('agents:\n  own: { command: [no-such-tool] }\n  claude: { models: { cheap: haiku } }');
  const options = { env: { PATH: world.path('bin'), ANTHROPIC_API_KEY: 'sk-ant-1234' } };
  const { json, stdout } = await world.call(['agents'], options);
  expect(json.map(({ name }) => name)).toEqual([
    'claude',
    'codex',
    'opencode',
    'codebuddy',
    'gemini',
    'qwen',
    'copilot',
    'own',
  ]);
  expect(json[0]).toMatchObject({
    installed: true,
    version: '9.9.9',
    credential_source: 'ANTHROPIC_API_KEY',
    supports: expect.arrayContaining(['read', 'tools']),
  });
  expect(json[1]).toMatchObject({
    installed: false,
    install: 'npm install -g @openai/codex',
    login: expect.stringMatching(/codex login/),
  });
  expect([json[7].installed, json[7].supports, stdout.includes('sk-ant')]).toEqual([false, [], false]);
  expect((await world.call(['claude', 'agents', '--models'], options)).json).toMatchObject([
    { aliases: { cheap: 'haiku', opus: 'opus' } },
  ]);
  expect(world.starts('version')).toHaveLength(1);
  appendFileSync(
    world.path(
      'bin',
      readdirSync(world.path('bin')).find((name) => name.startsWith('claude')),
    ),
    '\n',
  );
  await world.call(['agents'], options);
  expect(world.starts('version')).toHaveLength(2);
});

test('`agents --check` makes one request each, and leaves no task', async () => {
  const world = new StandInWorld();
  world.script(
    'Reply',
    [{ answer: 'OK' }],
    [{ line: { type: 'result', is_error: true, api_error_status: 401, result: 'No' } }],
  );
  expect((await world.json('agents', 'codex', '--check'))[0].check).toMatchObject({ ok: true });
  expect((await world.json('agents', 'claude', '--check'))[0].check).toMatchObject({
    ok: false,
    cause: 'auth',
    action: expect.stringMatching(/agents claude --check$/),
  });
  expect(await world.json('status', '--all')).toEqual([]);
});

test("`usage` adds up this project's tasks", async () => {
  const world = new StandInWorld();
  await world.run('a', [{ answer: 'Done' }], '-m', 'opus');
  await world.run('b', [{ answer: 'Done' }], '--agent', 'codex');
  await world.run('c', [{ exit: 1 }], '-m', 'opus');
  await world.call(['run', '--', 'hi'], { cwd: world.folder('elsewhere') });
  expect(await world.json('usage')).toEqual({
    tasks: 3,
    counts: { completed: 2, failed: 1 },
    usage: { input_tokens: 200, output_tokens: 20, cost_usd: 0.0006 },
  });
  expect((await world.json('usage', '--by', 'model')).rows).toMatchObject([
    { model: 'codex default', tasks: 1 },
    { model: 'opus', tasks: 2 },
  ]);
  expect((await world.json('usage', '--by', 'day', '--since', '1h')).rows.at(-1).day).toMatch(/^\d{4}-\d\d-\d\d$/);
  const counts = await Promise.all(
    [
      ['usage', '--since', '0'],
      ['codex', 'usage'],
      ['usage', '--all-projects'],
    ].map(async (args) => (await world.json(...args)).tasks),
  );
  expect(counts).toEqual([0, 1, 4]);
});

test('--files go into the prompt, or to the CLI if it attaches them', async () => {
  const world = new StandInWorld();
  const image = world.write('a.png', Buffer.from([0x89, 0, 1]));
  world.write('a.txt', '\uFEFFThe text');
  await world.cli('codex', 'run', '--files', 'a.txt,a.png', '--', 'hi');
  expect(world.starts('hi')[0]).toMatchObject({
    prompt: expect.stringMatching(/^hi\n\n<file path=".*a\.txt">\nThe text\n<\/file>$/),
    args: expect.arrayContaining([`--image=${image}`]),
  });
  expectRefusal(
    await world.cli('codex', 'run', '--files', world.write('a.bin', Buffer.from([0])), '--', 'hi'),
    'invalid_usage',
    /not UTF-8/,
  );
});

test("in `opencode run`, --agent is OpenCode's own", async () => {
  const { agent, command } = await new StandInWorld().json(
    'opencode',
    'run',
    '--agent',
    'plan',
    '--access',
    'full',
    '--dry-run',
    '--',
    '--agent x',
  );
  expect([agent, command.join(' ')]).toEqual(['opencode', expect.stringMatching(/--agent[= ]plan/)]);
});
