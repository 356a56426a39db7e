// Commands typed by a real host, in its real sandbox.
import { expect, test } from 'vitest';
import { shellQuote } from '../../src/model/text.js';
import { say } from '../support/model-server.mjs';
import { kill } from '../support/processes.js';
import { drivers, RealWorld } from '../support/real-world.js';
import { BUNDLE, expectRefusal, StandInWorld, writes } from '../support/world.js';

const OWN = [process.execPath, BUNDLE].map(shellQuote).join(' ');
const HOSTS = {
  codex: (flags) => ['codex', 'exec', '-s', 'workspace-write', ...flags, 'hi'],
  claude: () => ['claude', '-p', 'hi', '--allowedTools', 'Bash', '--settings', '{"sandbox":{"enabled":true}}'],
};

/** Has the host type each command, and returns the replies. */
async function typed(world, host, commands, flags = []) {
  const calls = commands.map((command) => drivers[host].shell(`${OWN} ${command}`, 30_000));
  const { requests } = await world.model([...calls, say('Done.')], undefined, [host]);
  await world.output(HOSTS[host](flags));
  const outputs = requests.at(-1).messages.filter(({ role }) => role === 'tool');
  return outputs.map(({ content }) => JSON.parse(/^[[{].*/m.exec(content)?.[0] ?? expect.fail(content)));
}

const STARTING = [
  'run -- hi',
  'run --bg -- hi',
  'send t -- hi',
  'resume t',
  'approve t',
  'review',
  'apply t',
  'agents --check',
];

test.each([
  ['codex', /require_escalated/],
  ['claude', /dangerouslyDisableSandbox/],
])('in the sandbox of %s, all that would start something is sandboxed', async (host, way) => {
  const world = new RealWorld('claude', 'codex');
  const replies = await typed(world, host, [...STARTING, 'install --host codex', `install --host ${host} --project`]);
  expect(replies).toEqual(
    Array(10).fill({
      error: 'sandboxed',
      detail: expect.stringMatching(/sandbox of/),
      action: expect.stringMatching(way),
    }),
  );
  expect(JSON.stringify(replies)).not.toMatch(/prefix_rule|SUBAGENT_HOME|allow/);
  expect(world.stateFiles()).toEqual({});
});

test.each([
  ['codex', []],
  ['codex', ['-c', 'sandbox_workspace_write.network_access=true']],
  ['claude', []],
])('a state folder that the sandbox of %s can write does not get round it %j', async (host, flags) => {
  const world = new RealWorld('claude', 'codex');
  world.env.SUBAGENT_HOME = world.folder('work', 'state');
  const [reply] = await typed(world, host, ['run --bg -- hi'], flags);
  expect(reply).toMatchObject({ error: 'sandboxed', detail: expect.stringMatching(/killed when the command ends/) });
  expect(await world.json('status')).toEqual([]);
});

test("with the user's own rule Codex drives Claude Code, and reads the answer from inside its sandbox", async () => {
  const world = new RealWorld('claude', 'codex');
  await world.model([drivers.claude.write(world.path('work', 'a.txt'), 'new'), say('From Claude.')], undefined, [
    'claude',
  ]);
  const pattern = JSON.stringify([process.execPath, BUNDLE, 'run']);
  world.write('../home/.codex/rules/default.rules', `prefix_rule(pattern=${pattern}, decision="allow")\n`);
  // Its login shell resets PATH.
  world.configure(`agents: { claude: { env: { PATH: "${world.env.PATH}" } } }`);
  const commands = ['run --agent claude --task-id t --bg -- Write', 'wait t', 'result t --diff', 'status t'];
  expect(await typed(world, 'codex', commands)).toMatchObject([
    { status: 'running', mode: 'background' },
    { tasks: [{ status: 'completed', result: 'From Claude.', changed_files: ['a.txt'] }] },
    { diff: expect.stringContaining('+new') },
    { status: 'completed' },
  ]);
});

test.each(['codex', 'claude'])(
  'from the sandbox of %s the status is true, and cancel asks for approval',
  async (host) => {
    const world = new RealWorld(host);
    const outside = new StandInWorld();
    Object.assign(outside, { cwd: world.cwd, home: world.home, env: { ...outside.env, SUBAGENT_HOME: world.home } });
    await outside.begin('live');
    await kill((await outside.begin('orphan')).pid);
    await outside.run('failed', [{ exit: 1 }]);
    const commands = [
      'status live',
      'status orphan',
      'wait live orphan failed --timeout 1',
      'cancel live',
      'cleanup failed',
    ];
    expect(await typed(world, host, commands)).toMatchObject([
      { status: 'running' },
      { status: 'running' },
      { counts: { running: 2, failed: 1 } },
      { error: 'sandboxed' },
      { error: 'sandboxed' },
    ]);
    for (const name of ['live', 'orphan']) outside.go(name);
    const [waited] = await typed(world, host, ['wait live orphan']);
    expect(waited.tasks.map(({ result }) => result)).toEqual(['live', 'orphan']);
  },
);

test("the files by which Claude Code's sandbox guards a project are no worker's changes", async () => {
  const world = new RealWorld('claude');
  const outside = new StandInWorld();
  Object.assign(outside, { cwd: world.cwd, home: world.home, env: { ...outside.env, SUBAGENT_HOME: world.home } });
  world.repository({ '.gitignore': 'inside' });
  const untilGuarded = { shell: `until [ -e ${shellQuote(world.path('work/inside'))} ]; do sleep 0.05; done` };
  await outside.run('a', [untilGuarded, ...writes({ '.own': '' })], '--bg');
  await outside.run('b', [untilGuarded, ...writes({ '.vscode/settings.json': '{}' })], '--bg', '--apply');
  const [first] = await typed(world, 'claude', [`--version >inside && ${OWN} wait a b`]);
  expect(first.tasks[0].changed_files).toEqual(['.own']);
  expect(await outside.json('result', 'b')).toMatchObject({
    applied: false,
    action: expect.stringMatching(/sandbox guards/),
  });
  expect((await outside.json('apply', 'b')).applied).toBe(true);
});

test("a host's variables alone are no sandbox, and a read-only state folder under them is", async () => {
  const world = new StandInWorld();
  const env = { CODEX_THREAD_ID: '1', CODEX_SANDBOX_NETWORK_DISABLED: '1', CLAUDECODE: '1' };
  expect((await world.call(['run', '--', 'hi'], { env })).json.result).toBe('Hello');
  const via = [
    'unshare',
    '--mount',
    'sh',
    '-c',
    'mount --bind -o ro "$SUBAGENT_HOME" "$SUBAGENT_HOME" && exec "$@"',
    'sh',
  ];
  expectRefusal(
    await world.call(['run', '--', 'hi'], { env: { GEMINI_CLI: '1' }, via }),
    'sandboxed',
    /Gemini.*read-only/,
  );
  const worker = await world.call(['run', '--', 'hi'], { env: { ...env, SUBAGENT_DEPTH: '1' }, via });
  expect(worker.json.action).toMatch(/do this work yourself/);
  expect((await world.call(['run', '--dry-run', '--', 'hi'], { env, via })).code).toBe(0);
});

test('where Codex denies the network and nothing else, as it may on macOS, that is found', async () => {
  const world = new StandInWorld();
  const denial = `require('net').Server.prototype.listen = function () { this.emit('error', { code: 'EPERM' }); };`;
  const env = { CODEX_SANDBOX: 'seatbelt', NODE_OPTIONS: `--require "${world.write('../deny.cjs', denial)}"` };
  expectRefusal(await world.call(['run', '--', 'hi'], { env }), 'sandboxed', /no network/);
});
