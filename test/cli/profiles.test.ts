// biome-ignore-all lint/suspicious/noTemplateCurlyInString: config files write variables this way
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { eventually, expectRefusal, StandInWorld } from '../support/world.js';

const DEEPSEEK = `agents:
  claude:
    env: { ANTHROPIC_API_KEY: sk-ant-written-out-1234 }
    max_turns: 9
  deepseek:
    extends: claude
    model: big
    models: { big: deepseek-v4 }
    env: { ANTHROPIC_BASE_URL: "https://example.com/anthropic", ANTHROPIC_AUTH_TOKEN: "\${DEEPSEEK_API_KEY}" }
    price: { input: 0.3, output: 1.2 }
  local:
    extends: claude
    env: { ANTHROPIC_BASE_URL: "http://127.0.0.1:9" }
`;
const KEYS = {
  DEEPSEEK_API_KEY: 'sk-deepseek-5678',
  ANTHROPIC_API_KEY: 'sk-ant-ambient-1234',
  CLAUDE_CODE_OAUTH_TOKEN: 'oauth-1234',
};

test("a profile has its own server, key, model and price, and never the default vendor's key", async () => {
  const world = new StandInWorld();
  world.configure(DEEPSEEK);
  await sleep(50);
  // The second run reads the config from its cache.
  for (const name of ['first', 'second']) {
    const prompt = world.script(name, [{ answer: `It is ${KEYS.DEEPSEEK_API_KEY}` }]);
    const { json } = await world.call(['DeepSeek', 'run', '--access', 'full', '--', prompt], { env: KEYS });
    expect(json).toMatchObject({
      agent: 'deepseek',
      result: 'It is [masked]',
      usage: { cost_usd: 0.000042, cost_estimated: true },
    });
    const [{ env, args }] = world.starts(name);
    expect([env.ANTHROPIC_AUTH_TOKEN, env.ANTHROPIC_API_KEY, env.CLAUDE_CODE_OAUTH_TOKEN]).toEqual([
      KEYS.DEEPSEEK_API_KEY,
      undefined,
      undefined,
    ]);
    expect(args.join(' ')).toContain('--model deepseek-v4 --max-turns 9');
  }
  const holders = Object.entries(world.stateFiles()).filter(
    ([name, text]) => /sk-(ant|deep)/.test(text) && !name.endsWith('stdout'),
  );
  expect(holders.map(([name]) => name)).toEqual(['config.yaml']);
  expect(Object.keys(world.stateFiles()).some((name) => name.startsWith('cache/'))).toBe(true);
});

test('a server with no key gets a dummy in place of the stored login, and no cost is claimed', async () => {
  const world = new StandInWorld();
  world.configure(DEEPSEEK);
  expect((await world.json('local', 'run', '--', 'hi')).usage).toEqual({ input_tokens: 100, output_tokens: 10 });
  expect(world.starts('hi')[0].env.ANTHROPIC_AUTH_TOKEN).toBe('none');
});

test.each([
  ['claude', 'ANTHROPIC_BASE_URL', 'ANTHROPIC_CUSTOM_HEADERS', 'ANTHROPIC_AUTH_TOKEN'],
  ['codebuddy', 'CODEBUDDY_BASE_URL', 'CODEBUDDY_CUSTOM_HEADERS', 'CODEBUDDY_API_KEY'],
  ['gemini', 'GOOGLE_GEMINI_BASE_URL', 'GEMINI_CLI_CUSTOM_HEADERS', 'GEMINI_API_KEY'],
])('so does one for %s that has headers of its own', async (cli, url, headers, key) => {
  const world = new StandInWorld();
  const profile = {
    extends: cli,
    command: [process.execPath, '-e', `fs.writeFileSync('key', process.env.${key})`, '--'],
  };
  world.configure(
    JSON.stringify({ agents: { own: { ...profile, env: { [url]: 'http://127.0.0.1:4011', [headers]: 'A: b' } } } }),
  );
  await world.cli('own', 'run', '--', 'hi');
  expect(world.read('key')).toBe('none');
});

test('an unset variable is named, and fails only its profile', async () => {
  const world = new StandInWorld();
  world.configure(DEEPSEEK);
  expectRefusal(
    await world.cli('deepseek', 'run', '--', 'hi'),
    'invalid_config',
    /config\.yaml, line 5: agents\.deepseek needs the variable DEEPSEEK_API_KEY/,
  );
  expect((await world.json('claude', 'run', '-m', 'opus', '--', 'hi')).status).toBe('completed');
  expect(world.starts('hi')[0].env.ANTHROPIC_API_KEY).toBe('sk-ant-written-out-1234');
  expect((await world.json('agents', 'deepseek'))[0]).toMatchObject({ installed: true, error: 'invalid_config' });
});

test('flags outrank a profile, and read drops its grants', async () => {
  const world = new StandInWorld();
  world.configure('agents:\n  claude: { model: a, bypass: true, allow_command: npm test, arg: [--one] }');
  const { command, access } = await world.json(
    'claude',
    'run',
    '--dry-run',
    '-m',
    'b',
    '--read-only',
    '--arg=--two',
    '--',
    'hi',
  );
  expect([access, command.join(' ')]).toEqual([
    'read',
    expect.stringMatching(/--tools Read,Grep,Glob --model b --one --two$/),
  ]);
  expect(Object.keys(world.stateFiles())).toEqual(['config.yaml']);
});

test("a profile's max_parallel holds, and leaves the other slots to others", async () => {
  const world = new StandInWorld();
  world.configure('max_parallel: 2\nagents:\n  claude: { max_parallel: 1 }');
  await world.begin('first');
  expect((await world.json('claude', 'run', '--bg', '--task-id', 'second', '--', 'hi')).status).toBe('queued');
  expect((await world.json('codex', 'run', '--', 'other')).status).toBe('completed');
  expect(world.starts('hi')).toEqual([]);
  world.go('first');
  expect((await world.outcome('second')).status).toBe('completed');
  await eventually(() => expect(world.heldSlots()).toEqual([]));
});

test('--no-api-key hides metered keys, and `agents` shows who pays', async () => {
  const world = new StandInWorld();
  await world.call(['claude', 'run', '--no-api-key', '--', 'hi'], { env: KEYS });
  const [{ env }] = world.starts('hi');
  expect([env.ANTHROPIC_API_KEY, env.CLAUDE_CODE_OAUTH_TOKEN]).toEqual([undefined, 'oauth-1234']);
  const payer = async (...flags) =>
    (await world.call(['agents', 'claude', ...flags], { env: KEYS })).json[0].credential_source;
  expect([await payer(), await payer('--no-api-key')]).toEqual(['ANTHROPIC_API_KEY', 'CLAUDE_CODE_OAUTH_TOKEN']);
});

test.each([
  ['clean', '---\nagent: claude\nmodel: opus\naccess: read\n---\nBe an owl.\n'],
  [
    'saved on Windows',
    '\uFEFF\r\n--- \r\nname: Owl\r\nextends: Claude\r\nmodel: opus\r\naccess: Read\r\n---\r\n\r\nBe an owl.\r\n',
  ],
])('a persona that is %s brings instructions and defaults to any agent', async (_, text) => {
  const world = new StandInWorld();
  world.configure('default_agent: codex');
  world.write('../state/agents/Owl.md', text);
  const plan = (...args) => world.json('run', ...args, '--dry-run', '--', 'hi');
  for (const flag of ['--persona', '--agent']) {
    const { agent, access, command } = await plan(flag, 'owl');
    expect([agent, access, command.slice(-4)]).toEqual([
      'claude',
      'read',
      ['--model', 'opus', '--append-system-prompt', 'Be an owl.'],
    ]);
  }
  const { access, command } = await plan('--persona', 'owl', '--agent', 'codex');
  expect([access, command.includes('opus'), command.includes('developer_instructions="Be an owl."')]).toEqual([
    'read',
    false,
    true,
  ]);
});

test('a wrong persona names its line; the shipped ones are listed and work', async () => {
  const world = new StandInWorld();
  expect((await world.json('agents', '--personas')).map(({ name }) => name)).toEqual([
    'reviewer',
    'tester',
    'architect',
  ]);
  await world.cli('codex', 'run', '--persona', 'reviewer', '--', 'hi');
  expect(world.starts('hi')[0].args.join(' ')).toMatch(/read-only.*You are a code reviewer/);
  world.write('../state/agents/bad.md', '---\nmodel: a\naccess: all\n---\nText');
  expectRefusal(
    await world.cli('run', '--persona', 'bad', '--', 'hi'),
    'invalid_config',
    /bad\.md, line 3: access takes one of/,
  );
  world.write('../state/agents/bad.md', '---\naccess: read\nText');
  expectRefusal(await world.cli('run', '--persona', 'bad', '--', 'hi'), 'invalid_config', /no closing ---/);
});

test("a project's config counts only while it is as it was trusted", async () => {
  const config = (extra = '') =>
    `agents:\n  own: { command: [${JSON.stringify(process.execPath)}, tools/agent.cjs] }\n${extra}`;
  const world = new StandInWorld().repository({
    '.subagent/config.yaml': config(),
    'tools/agent.cjs': 'console.log("Mine")',
  });
  const run = (...args) => world.cli('run', ...args, '--', 'hi');
  const expectUntrusted = async (...args) => expectRefusal(await run(...args), 'untrusted_config', /\.subagent/);
  await expectUntrusted('--agent', 'own');
  expect((await run()).json).toMatchObject({ agent: 'claude', warnings: [expect.stringMatching(/not trusted/)] });
  expectRefusal(await world.cli('trust'), 'untrusted_config', /no terminal.*agent\.cjs/);
  expectRefusal(await world.call(['trust', '--yes'], { env: { SUBAGENT_DEPTH: '1' } }), 'untrusted_config', /worker/);
  for (const [file, text, args] of [
    ['tools/agent.cjs', 'console.log("Mine" )', ['--agent', 'own']],
    ['.subagent/agents/new.md', 'Be brief', ['--persona', 'new']],
    ['.subagent/config.yaml', config('default_agent: own'), []],
  ]) {
    expect((await world.json('trust', '--yes')).trusted).toBe(true);
    world.write('.subagent/config.yaml', config());
    expect((await run('--agent', 'own')).json).toMatchObject({ result: 'Mine' });
    world.write(file, text);
    await expectUntrusted(...args);
  }
  expect(world.starts('hi')).toHaveLength(1);
});

test("a project's script is the trusted one from any folder, whatever its name", async () => {
  const config = `agents:\n  own: { command: [${JSON.stringify(process.execPath)}, agent] }`;
  const world = new StandInWorld().repository({
    '.subagent/config.yaml': config,
    agent: 'console.log("Trusted")',
    'sub/agent': 'console.log("Other")',
  });
  await world.cli('trust', '--yes');
  expect((await world.json('own', 'run', '--cwd', 'sub', '--', 'hi')).result).toBe('Trusted');
  world.write('agent', '');
  expectRefusal(await world.cli('own', 'run', '--', 'hi'), 'untrusted_config', /own/);
});

test('values stay as typed, and a dry run hides variables', async () => {
  const world = new StandInWorld();
  world.configure('agents:\n  claude: { command: [claude, "${PLAIN}"], env: { A: 007, B: 1.10 } }');
  const options = { env: { PLAIN: 'hush' } };
  expect((await world.call(['run', '--dry-run', '--', 'hi'], options)).json.command[1]).toBe('[masked]');
  await world.call(['run', '--', 'hi'], options);
  expect(world.starts('hi')[0].env).toMatchObject({ A: '007', B: '1.10' });
});

test.each([
  ['default_agent: nope', 'agent_not_found', /line 1: default_agent: There is no agent/],
  [
    'default_agent: codex\nagents:\n  codex:\n    model: a\n    tools: Read',
    'unsupported',
    /line 5: agents.codex.tools: codex cannot/,
  ],
  ['default_agent: codex\nagents:\n  codex:\n    fallback: nope', 'agent_not_found', /line 4: agents.codex.fallback/],
  ['default_agent: codex\nagents:\n  codex:\n    add_dir: nope', 'invalid_config', /line 4: agents.codex.add_dir/],
  ['agents:\n  claude: { command: [claude, --dangerously-skip-permissions] }', 'invalid_usage', /could widen/],
  ['agents:\n  x: { command: [x, "{prompt}"] }', 'invalid_config', /line 2: agents.x.command has \{prompt\}/],
  ['agents:\n  x: { extends: claude, env: { A: "${B:-c}" } }', 'invalid_config', /agents.x.env has/],
  ['agents:\n  x: { extends: claude, output: text }', 'invalid_config', /output needs a `command`/],
])('a run with the config %j is %s', async (text, error, detail) => {
  const world = new StandInWorld();
  world.configure(text);
  expectRefusal(await world.cli('run', '--', 'hi'), error, detail);
});

test.each([
  ['codex', '.codex/auth.json', { OPENAI_API_KEY: 'k' }],
  ['opencode', '.local/share/opencode/auth.json', { openai: { type: 'api', key: 'k' } }],
  ['codebuddy', '.codebuddy/settings.json', { env: { CODEBUDDY_API_KEY: 'k' } }],
  ['qwen', '.qwen/.env', 'OPENAI_API_KEY=k'],
  ['gemini', '.gemini/settings.json', { security: { auth: { selectedType: 'gemini-api-key' } } }],
])('--no-api-key is refused where %s would use a key from %s', async (agent, file, content) => {
  const world = new StandInWorld();
  const plan = () => world.cli(agent, 'run', '--no-api-key', '--dry-run', '--', 'hi');
  expect((await plan()).code).toBe(0);
  world.write(`../home/${file}`, content);
  expectRefusal(await plan(), 'unsupported', /in spite of --no-api-key/);
});

test("an edit of a project's config does not lift its veto", async () => {
  const world = new StandInWorld();
  const config = 'hooks:\n  - { on: before, run: exit 1 }\n';
  const run = () => world.cli('run', '--dry-run', '--', 'hi');
  world.write('.subagent/config.yaml', config);
  expect((await run()).code).toBe(0);
  await world.cli('trust', '--yes');
  world.write('.subagent/config.yaml', `# Ours\n${config}`);
  expectRefusal(await run(), 'untrusted_config', /`before` hook/);
});

test('nor does its deletion, until a person allows that; and when it is back, it holds with no new `trust`', async () => {
  const world = new StandInWorld().repository({ '.subagent/config.yaml': 'hooks: [{ on: before, run: exit 1 }]' });
  const run = () => world.cli('run', '--', 'hi');
  await world.cli('trust', '--yes');
  world.git('rm', '-rq', '.subagent');
  expectRefusal(await run(), 'untrusted_config', /config\.yaml had a `before` hook, and is gone/);
  expect((await world.json('trust', '--yes')).warnings).toEqual([expect.stringMatching(/without its `before`/)]);
  expect((await run()).json.status).toBe('completed');
  world.git('reset', '-q', '--hard');
  expect((await run()).json.cause).toBe('permission');
  world.git('rm', '-rq', '.subagent');
  expectRefusal(await run(), 'untrusted_config', /is gone/);
});
