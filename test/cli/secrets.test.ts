import { expect, test } from 'vitest';
import { StandInWorld } from '../support/world.js';

const HOST = {
  CLAUDECODE: '1',
  CLAUDE_CODE_MESSAGING_TOKEN: 'm',
  CLAUDE_CODE_SESSION_ID: 's',
  CODEX_THREAD_ID: 't',
  AI_AGENT: 'a',
};
const KEYS = {
  ANTHROPIC_API_KEY: 'a',
  CLAUDE_CODE_OAUTH_TOKEN: 'o',
  CODEX_API_KEY: 'c',
  GEMINI_API_KEY: 'g',
  GH_TOKEN: 'h',
};

test.each([
  [
    ['claude', 'run'],
    ['ANTHROPIC_API_KEY', 'CLAUDE_CODE_OAUTH_TOKEN'],
  ],
  [['codex', 'run'], ['CODEX_API_KEY']],
  [
    ['codex', 'run', '--env', 'GH_TOKEN'],
    ['CODEX_API_KEY', 'GH_TOKEN'],
  ],
  [['codex', 'run', '--access', 'full'], Object.keys(KEYS)],
])("%j gets none of the host's session and only %j", async (args, names) => {
  const world = new StandInWorld();
  await world.call([...args, '--', 'hi'], { env: { ...HOST, ...KEYS, CLAUDE_CODE_USE_BEDROCK: '1' } });
  const [{ env }] = world.starts('hi');
  expect(Object.keys({ ...HOST, ...KEYS }).filter((name) => name in env)).toEqual(names);
  expect([env.CLAUDE_CODE_USE_BEDROCK, env.SUBAGENT_GIVEN_ENV]).toEqual(['1', undefined]);
});

test('no value from the environment or --env is stored or shown', async () => {
  const world = new StandInWorld().repository();
  const env = { ANTHROPIC_API_KEY: 'value-ambient', PLAIN: 'value-plain' };
  const { stdout } = await world.call(['run', '--task-id', 't', '--env', 'GIVEN=value-given=x', '--', 'hi'], { env });
  expect(world.starts('hi')[0].env.GIVEN).toBe('value-given=x');
  expect(JSON.stringify([world.stateFiles(), stdout, await world.json('status')])).not.toContain('value-');
});

test('--env acts on the agent, not on its supervisor', async () => {
  const world = new StandInWorld();
  const { json } = await world.run('t', [{ answer: 'Done' }], '--env', `SUBAGENT_HOME=${world.path('other')}`);
  expect([json.status, world.starts('t')[0].env.SUBAGENT_HOME]).toEqual(['completed', world.path('other')]);
});

test('a credential that the agent prints is masked, also for a caller who does not have it', async () => {
  const world = new StandInWorld();
  const key = 'sk-"quoted"-0123456789';
  const options = ['--env', `SERVICE_TOKEN=${key}`, '--env', 'DB_PASSWORD=postgres'];
  await world.begin('t', [{ stderr: key }, { say: `Key ${key}` }], [{ answer: `postgres has ${key}.` }], ...options);
  world.go('t');
  expect((await world.outcome('t')).result).toBe('postgres has [masked].');
  for (const flags of [[], ['--raw'], ['--stderr']]) {
    const { stdout } = await world.start(['logs', 't', ...flags]).done;
    expect([stdout.includes('[masked]'), stdout.includes('0123456789')]).toEqual([true, false]);
  }
  const holders = Object.entries(world.stateFiles()).filter(([, text]) => text.includes('0123456789'));
  expect(holders.map(([name]) => name.split('/').at(-1)).sort()).toEqual(['stderr', 'stdout']);
});

test('a credential that arrives in pieces is masked while it streams', async () => {
  const world = new StandInWorld();
  const piece = (text) => ({ line: { type: 'stream_event', event: { type: 'content_block_delta', delta: { text } } } });
  await world.begin(
    't',
    ['It is sk-super', 'secret-123456 and sk-supersec'].map(piece),
    [],
    '--env',
    'MY_TOKEN=sk-supersecret-123456',
  );
  expect(await world.json('result', 't')).toMatchObject({
    result: 'It is [masked] and ',
    activity: 'It is [masked] and',
  });
});

test("the launch leaves the agent's variables alone", async () => {
  const world = new StandInWorld();
  const env = {
    limit: '1',
    gate: '2',
    status: '3',
    exit_file: '4',
    pid_file: '5',
    NODE_OPTIONS: '--require ./early.cjs',
  };
  world.write('early.cjs', '');
  await world.call(['run', '--', 'hi'], { env });
  expect(world.starts('hi')[0].env).toMatchObject(env);
});
