// A private home and a screen session, with the real CLIs and the real screen.
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { say } from '../support/model-server.mjs';
import { kill } from '../support/processes.js';
import { drivers, RealWorld } from '../support/real-world.js';
import { eventually, expectRefusal, StandInWorld, writes } from '../support/world.js';

const SCREEN = ['--isolation', 'screen'];
const filesIn = (folder) => readdirSync(folder, { recursive: true }).sort();

test.each(['claude', 'codex', 'gemini'])(
  "%s works from a private home, and leaves nothing in the user's",
  async (agent) => {
    const world = new RealWorld(agent);
    const { requests } = await world.model([
      drivers[agent].write(world.path('work/a.txt'), 'new'),
      say('Done.'),
      say('Again.'),
    ]);
    const before = filesIn(world.env.HOME);
    const task = await world.json(agent, 'run', '--isolation', 'home', '--', 'Write it');
    expect(task).toMatchObject({
      status: 'completed',
      result: 'Done.',
      changed_files: ['a.txt'],
      usage: { output_tokens: 20 },
    });
    expect(await world.json('send', task.task_id, '--', 'More')).toMatchObject({
      result: 'Again.',
      session_id: task.session_id,
    });
    expect([JSON.stringify(requests.at(-1)).includes('Write it'), filesIn(world.env.HOME)]).toEqual([true, before]);
  },
);

test("Claude Code's stored login serves in a private home", async () => {
  const world = new RealWorld('claude');
  await world.model([say('Done.')]);
  delete world.env.ANTHROPIC_API_KEY;
  const run = () => world.json('claude', 'run', '--isolation', 'home', '--', 'hi');
  expect((await run()).cause).toBe('auth');
  const claudeAiOauth = {
    accessToken: 'stored-token-0123456789',
    expiresAt: Date.now() + 1e9,
    scopes: ['user:inference'],
  };
  world.write('../home/.claude/.credentials.json', { claudeAiOauth });
  expect((await run()).result).toBe('Done.');
  expect(JSON.stringify(world.stateFiles())).not.toContain(claudeAiOauth.accessToken);
});

function withScreen(world) {
  world.env.SCREENDIR = world.folder('s');
  const screen = (...args) => world.spawn(['screen', ...args], { input: '' }).done.then(({ stdout }) => stdout);
  const prepare = world.output(['chmod', '700', world.env.SCREENDIR]);
  return prepare.then(() => ({
    screen,
    isGone: () => eventually(async () => expect(await screen('-ls')).toMatch(/No Sockets/)),
  }));
}

test('a real agent can be followed in a screen session, which ends with the task', async () => {
  const world = new RealWorld('codex');
  const { screen, isGone } = await withScreen(world);
  await world.model([drivers.codex.shell('until [ -e go ]; do sleep 0.1; done; rm go', 30_000), say('Done.')]);
  const { attach } = await world.json(
    'codex',
    'run',
    ...SCREEN,
    '--screen-name',
    'job',
    '--task-id',
    't',
    '--bg',
    '--',
    'hi',
  );
  expect([attach, await screen('-ls')]).toEqual([
    expect.stringMatching(/^screen -r \d+\.job$/),
    expect.stringMatching(/\d+\.job\s/),
  ]);
  await eventually(async () => {
    await screen('-S', 'job', '-X', 'hardcopy', world.path('seen'));
    expect(world.read('../seen')).toMatch(/== codex\n> .*until \[ -e go \]/);
  });
  world.write('go', '');
  expect(await world.outcome('t')).toMatchObject({
    status: 'completed',
    result: 'Done.',
    usage: { output_tokens: 20 },
  });
  await isGone();
});

test('quitting the session cancels the task, and all holds after the supervisor is killed', async () => {
  const world = new StandInWorld();
  const { screen, isGone } = await withScreen(world);
  const begin = (name) => world.begin(name, [], undefined, ...SCREEN, '--screen-name', `see-${name}`);
  await begin('quit');
  for (const name of ['orphan', 'answer', 'stop']) await kill((await begin(name)).pid);
  for (const name of ['quit', 'orphan']) await screen('-S', `see-${name}`, '-X', 'quit');
  world.go('answer');
  await world.cli('cancel', 'stop');
  const { tasks } = await world.json('wait', 'quit', 'orphan', 'stop', 'answer');
  expect(tasks.map(({ status }) => status)).toEqual(['cancelled', 'cancelled', 'cancelled', 'completed']);
  await isGone();
  expect((await world.run('gated', writes({ a: 'a' }), ...SCREEN, '--verify', 'true')).json.status).toBe('completed');
  await isGone();
});

test('with no screen, or one that cannot start, the reply says so', async () => {
  const world = new StandInWorld();
  const run = (env) => world.call(['run', ...SCREEN, '--', 'hi'], { env });
  expectRefusal(await run({ PATH: world.path('bin') }), 'unsupported', /needs screen/);
  expect(world.stateFiles()).toEqual({});
  expect((await run({ SCREENDIR: world.write('file', '') })).json).toMatchObject({
    cause: 'setup',
    detail: expect.stringMatching(/not a directory/),
  });
  expect(world.starts('hi')).toEqual([]);
});
