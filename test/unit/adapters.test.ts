import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { TELLING_RULES } from '../../src/adapters/classify.js';
import { inheritedEnvironment } from '../../src/adapters/environment.js';
import { adapterOf } from '../../src/adapters/registry.js';
import { recordings } from '../support/recordings.js';
import { replay } from '../support/replay.js';

const SEEDED = { seed: 20_270_102, numRuns: 1500 };

/** The same JSON with the value at position `target`, counted depth first, replaced. */
function mutate(line, target, value) {
  let position = 0;
  const walk = (node) => {
    if (position++ === target) return value;
    if (typeof node !== 'object' || node === null) return node;
    return Array.isArray(node)
      ? node.map(walk)
      : Object.fromEntries(Object.entries(node).map(([key, inner]) => [key, walk(inner)]));
  };
  return line.startsWith('{') ? JSON.stringify(walk(JSON.parse(line))) : line;
}

test('no line makes an adapter throw', async () => {
  const lines = fc.array(fc.oneof(fc.string({ unit: 'binary' }), fc.json()), { maxLength: 3 });
  await fc.assert(
    fc.property(
      fc.constantFrom(...recordings),
      fc.nat(25),
      fc.jsonValue({ maxDepth: 2 }),
      lines,
      ({ cli, stdout }, target, value, noise) => {
        const mutated = stdout.flatMap((line) => [line.slice(0, target * 4), mutate(line, target, value)]);
        expect(['completed', 'failed']).toContain(replay(cli, [...noise, ...mutated], { stderr: noise }).phase);
      },
    ),
    SEEDED,
  );
});

/** A recorded tool call and answer, with the model's and the tool's words replaced, up to the CLI's final event. */
function talk(cli, text) {
  const { stdout } = recordings.find(({ name }) => name.startsWith(cli) && name.includes('tool-call'));
  const lines = stdout
    .slice(0, -1)
    .map((line) =>
      line.replace(/"(Let me look\.|Done\.|PONG|echo [^"]*|401 Unauthorized[^"]*)"/g, () => JSON.stringify(text)),
    );
  expect(lines.join()).toContain(JSON.stringify(text));
  return lines;
}

test('no text from the model or a tool changes a verdict', async () => {
  const alarming = fc.constantFrom(
    ...TELLING_RULES.map(({ sample }) => sample),
    ...recordings.flatMap(({ stdout }) => stdout),
  );
  await fc.assert(
    fc.property(fc.constantFrom(...recordings), alarming, ({ cli, stdout, stderr }, text) => {
      const [plain, tricky] = ['Hello', text].map((said) => replay(cli, [...talk(cli, said), ...stdout], { stderr }));
      expect([tricky.phase, tricky.failure?.cause]).toEqual([plain.phase, plain.failure?.cause]);
    }),
    SEEDED,
  );
});

test.each([
  [
    'claude',
    '-w -pw --worktree=a --agents --debug-file=a --bg --cloud --chrome --allowedTools --managed-settings --plugin-url',
    '--bare --betas --agent --max-budget-usd --disallowedTools --no-chrome --debug',
  ],
  [
    'codex',
    '-sread-only -oa --worktree --cloud --remote=a notify=[] -cmcp_servers.a.command=b --config=hooks.Stop=[] projects={}',
    '-c -p --ephemeral sandbox_workspace_write.network_access=true mcp_servers.a.enabled=false model_verbosity=low',
  ],
  ['opencode', '--auto --dangerouslySkipPermissions --agent=a --dir --pure', '-c --thinking --variant=max'],
  ['codebuddy', '-y --permission-mode-before-plan --sandbox-id=a --teleport --allowedTools', '--debug --autocompact'],
  ['gemini', '-y -dy --approvalMode=yolo --admin-policy --include-directories=/ --recordResponses=a', '-d -e'],
  ['qwen', '-y --no-safe-mode --safeMode=false --openai-logging --telemetry-outfile=a', '--max-wall-time --auth-type'],
  [
    'copilot',
    '-C --allow-all --agent=a --cloud --remote-export --enable-memory --enable-all-github-mcp-tools --share-gist',
    '-s --context --no-remote --deny-tool=shell --disable-mcp-server=a --max-ai-credits',
  ],
])('the arguments that widen access on %s', async (cli, widening, harmless) => {
  const { wideningArgs } = await adapterOf({ cli });
  expect(`${widening} ${harmless}`.split(' ').filter((arg) => wideningArgs.test(arg))).toEqual(widening.split(' '));
});

/** A machine with these variables, and these files in the user's home. */
function machine(env, files = {}) {
  const texts = new Map(Object.entries(files).map(([name, json]) => [join('/home', name), JSON.stringify(json)]));
  const [read, exists] = [(path) => texts.get(path), (path) => texts.has(path)];
  return { env, home: '/home', temp: '/tmp', runtime: ['node'], projectFolders: [], read, exists, list: () => [] };
}

const invoke = (adapter, surroundings, request) =>
  adapter.invoke({
    request: { access: 'edit', cwd: '/work', options: {}, ...request },
    attachments: [],
    scratch: '/scratch',
    surroundings,
  });

// These pass below full, and are hidden from a profile that has another server.
test.each([
  ['claude', ['CLAUDE_CODE_USE_MANTLE', 'CLAUDE_CODE_USE_ANTHROPIC_AWS', 'CLAUDE_CODE_CLIENT_KEY']],
  ['codebuddy', ['CODEBUDDY_CUSTOM_HEADERS', 'OPENAI_CUSTOM_HEADERS']],
  ['gemini', ['GEMINI_CLI_CUSTOM_HEADERS']],
  ['copilot', ['COPILOT_PROVIDER_API_KEY_COMMAND', 'COPILOT_PROVIDER_HEADERS', 'COPILOT_PROVIDERS_CONFIG']],
])('the credentials of %s include %j', async (cli, names) => {
  expect((await adapterOf({ cli })).credentials({}, machine({}))).toEqual(expect.arrayContaining(names));
});

const CONSOLE_LOGIN = { '.claude.json': { primaryApiKey: 'k', oauthAccount: {} } };
const SUBSCRIPTION = { '.claude/.credentials.json': { claudeAiOauth: {} } };
const PROVIDERS = { '.copilot/providers.json': { providers: [{ name: 'own', apiKey: 'k' }] } };

test.each([
  ['claude', {}, CONSOLE_LOGIN, 'a key in its config'],
  ['claude', {}, { ...CONSOLE_LOGIN, ...SUBSCRIPTION }, 'login'],
  ['claude', {}, { '.claude/.credentials.json': { mcpOAuth: {} } }, undefined],
  ['codex', { CODEX_ACCESS_TOKEN: 't' }, {}, 'CODEX_ACCESS_TOKEN'],
])('%s with %j and %j pays by %s', async (cli, env, files, source) => {
  expect((await adapterOf({ cli })).credentialSource(machine(env, files))).toBe(source);
});

test.each([
  ['claude', CONSOLE_LOGIN, { ...CONSOLE_LOGIN, ...SUBSCRIPTION }],
  ['copilot', PROVIDERS, { '.copilot/providers.json': { providers: [{ name: 'local' }] } }],
])('--no-api-key is refused where %s would use a key from %j', async (cli, metered, free) => {
  const { check } = await adapterOf({ cli });
  const request = { access: 'edit', options: { no_api_key: true } };
  expect(() => check(request, machine({}, metered))).toThrow(/in spite of --no-api-key/);
  expect(() => check(request, machine({}, free))).not.toThrow();
});

test("in a home of its own, copilot keeps the user's providers, unless a variable names one", async () => {
  const adapter = await adapterOf({ cli: 'copilot' });
  const fileFor = (env) => invoke(adapter, machine(env, PROVIDERS)).env.COPILOT_PROVIDERS_CONFIG;
  expect([fileFor({}), fileFor({ COPILOT_PROVIDER_BASE_URL: 'url' })]).toEqual([
    join('/home', '.copilot', 'providers.json'),
    undefined,
  ]);
});

test("even at full, a worker cannot message its Qwen host's session", () => {
  const env = { QWEN_CODE_MESSAGING_SOCKET: 's', QWEN_CODE_MESSAGING_TOKEN: 't', QWEN_HOME: 'h' };
  expect(inheritedEnvironment(env, [], 'full')).toEqual({ QWEN_HOME: 'h' });
});

test.each([
  ['claude', 'minimal', 'max'],
  ['codebuddy', 'none', 'minimal'],
  ['qwen', 'minimal', 'low'],
])('%s refuses the effort %s, which it would ignore, and takes %s', async (cli, unknown, known) => {
  const { check } = await adapterOf({ cli });
  const checking = (effort) => () => check({ cli, access: 'edit', options: { effort } }, machine({}));
  expect(checking(unknown)).toThrow(`${cli} has no --effort ${unknown}`);
  expect(checking(known)).not.toThrow();
});

test("--effort outranks the caller's variable for Claude Code", async () => {
  const caller = machine({ CLAUDE_CODE_EFFORT_LEVEL: 'high' });
  const { env } = invoke(await adapterOf({ cli: 'claude' }), caller, { options: { effort: 'low' } });
  expect(env.CLAUDE_CODE_EFFORT_LEVEL).toBe('low');
});

test.each([
  ['claude', '--strict-mcp-config'],
  ['qwen', '--allowed-mcp-server-names='],
])('--tools turns off the MCP servers of %s, unless it names a tool of one', async (cli, off) => {
  const adapter = await adapterOf({ cli });
  const isOff = (tools) => invoke(adapter, machine({}), { access: 'full', options: { tools } }).args.includes(off);
  expect([['Read'], ['Read,mcp__own__ping'], undefined].map(isOff)).toEqual([true, false, false]);
});

test.each([
  ['claude', 'Glob', 'WebFetch', /--permission-mode dontAsk .* --tools Glob,WebFetch,Bash /],
  ['copilot', 'glob', 'url', /--available-tools=glob --available-tools=web_fetch --available-tools=bash /],
  ['gemini', 'glob', 'web_fetch', /"web_fetch"\ndecision = "allow".*"run_shell_command"\nargsPattern = .*npm test/s],
  ['opencode', 'glob', 'WebFetch', /"offered":\["glob","webfetch","bash"]/],
])('beside --tools, %s offers what is granted', async (cli, tool, grant, expected) => {
  const options = { tools: [tool], allowed_tools: [grant], allow_command: ['npm test'] };
  const { args, files } = invoke(await adapterOf({ cli }), machine({}), { options });
  expect([...args, ...Object.values(files)].join(' ')).toMatch(expected);
});

test("reads Gemini's list of models", async () => {
  const { list } = (await adapterOf({ cli: 'gemini' })).models;
  const printed = JSON.stringify([{ modelId: 'auto', name: 'Auto' }, { modelId: 'gemini-2.5-pro' }], null, 2);
  expect(list.parse(printed)).toEqual(['auto', 'gemini-2.5-pro']);
});

test.each(['claude', 'codebuddy'])('on %s, --tools default sets no limit', async (cli) => {
  const adapter = await adapterOf({ cli });
  const argsFor = (tools) => invoke(adapter, machine({}), { options: { tools, allow_command: ['ls'] } }).args;
  expect(argsFor(['default'])).toEqual(argsFor(undefined));
});

test('codex refuses an image whose path it would split at a comma', async () => {
  const { check } = await adapterOf({ cli: 'codex' });
  const checkFile = (file) => () => check({ access: 'edit', options: { files: [file] } }, machine({}));
  expect(checkFile('/a,b/c.png')).toThrow(/comma/);
  expect(checkFile('/a,b/c.txt')).not.toThrow();
});
