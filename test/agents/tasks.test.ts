import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CLOSED_URL, httpError, say, TOOLS } from '../support/model-server.mjs';
import { isAlive, kill, pidIn } from '../support/processes.js';
import { RealWorld } from '../support/real-world.js';
import { eventually } from '../support/world.js';

const sent = (request) => JSON.stringify(request.messages);

describe.each(['claude', 'codex'])('the real %s', (agent) => {
  const { shell, write } = TOOLS[agent];

  test('edits a file', async () => {
    const world = new RealWorld();
    await world.model([write(join(world.cwd, 'a.txt'), 'hi'), say('Done.')]);
    expect((await world.json(agent, 'run', '--task-id', 't1', '--bg', '--', 'Write a.txt')).status).toBe('running');
    expect(await world.outcome('t1')).toMatchObject({
      status: 'completed',
      result: 'Done.',
      changed_files: ['a.txt'],
      usage: { input_tokens: 200, output_tokens: 20 },
    });
    expect(readFileSync(join(world.cwd, 'a.txt'), 'utf8')).toBe('hi\n');
    expect((await world.events('t1')).map(({ type }) => type)).toEqual([
      'started',
      'tool',
      'tool_result',
      'text',
      'usage',
      'finished',
    ]);
  });

  test('completes with an answer about 401 Unauthorized, outside git', async () => {
    const world = new RealWorld();
    const answer = 'API Error: 401 Unauthorized means a bad key; 429 is a rate limit.';
    await world.model([shell('echo "unexpected status 401 Unauthorized"'), say(answer)]);
    expect(await world.json(agent, 'run', '--cwd', world.outside, '--', 'Explain')).toMatchObject({
      status: 'completed',
      result: answer,
    });
  });

  test.each(['/clear the cache please', `--help ${'long '.repeat(30_000)}end`])(
    'passes an odd prompt to the model (%#)',
    async (prompt) => {
      const world = new RealWorld();
      const model = await world.model([say('Done.')]);
      expect((await world.call([agent, 'run', '--prompt-file', '-'], { input: prompt })).json.result).toBe('Done.');
      expect(sent(model.requests[0]).includes(prompt)).toBe(true);
    },
  );

  test('is stopped at the third 401', async () => {
    const world = new RealWorld();
    const model = await world.model([httpError(401, 'Bad key', 'authentication_error')]);
    const { json } = await world.cli(agent, 'run', '--', 'hi');
    console.log(`${agent}: a 401 was reported ${Date.now() - model.requests[0].at} ms after the first request`);
    expect(json).toMatchObject({
      error: 'connection_or_auth_failure',
      cause: 'auth',
      action: expect.stringMatching(/login/),
    });
    expect(model.requests).toHaveLength(3);
  });

  test('is stopped when the connection is refused', async () => {
    const world = new RealWorld();
    world.use(CLOSED_URL);
    const start = Date.now();
    const { json } = await world.cli(agent, 'run', '--task-id', 't', '--', 'hi');
    console.log(`${agent}: a refused connection was reported ${Date.now() - start} ms after the start`);
    expect(json).toMatchObject({ error: 'connection_or_auth_failure', cause: 'network' });
    expect((await world.events('t')).filter(({ type }) => type === 'retry').length).toBeLessThanOrEqual(
      agent === 'claude' ? 5 : 2,
    );
  });

  test('recovers from a 500', async () => {
    const world = new RealWorld();
    await world.model([httpError(500, 'Oops'), httpError(500, 'Oops'), say('Done.')]);
    expect((await world.json(agent, 'run', '--', 'hi')).result).toBe('Done.');
  });

  test('is cancelled with all that it started, and resumed in its session', async () => {
    const world = new RealWorld();
    // The daemon clears its environment, has a session of its own and ignores TERM.
    const daemon = `(trap '' TERM; setsid env -i sleep 300 >/dev/null 2>&1 & echo $! > daemon.pid); echo $$ > shell.pid; sleep 300`;
    const model = await world.model([shell(daemon), say('Done.')]);
    await world.cli(
      agent,
      'run',
      '--bg',
      '--task-id',
      't',
      '--access',
      'full',
      '--env',
      'IS_SANDBOX=1',
      '--',
      'Remember the zebra',
    );
    const pids = await Promise.all(['daemon.pid', 'shell.pid'].map((name) => pidIn(join(world.cwd, name))));
    expect(pids.map(isAlive)).toEqual([true, true]);
    await eventually(async () => expect((await world.json('status', 't')).activity).toContain('trap'));
    const cancelled = await world.json('cancel', 't');
    expect([cancelled.status, ...pids.map(isAlive)]).toEqual(['cancelled', false, false]);
    const resumed = await world.json('resume', 't', '--wait', '--access', 'read', '--env', 'IS_SANDBOX=1');
    expect(resumed).toMatchObject({
      status: 'completed',
      result: 'Done.',
      session_id: cancelled.session_id,
      usage: { input_tokens: 200 },
    });
    expect(sent(model.requests.at(-1))).toMatch(/Remember the zebra.*Your last turn ended/);
  });

  test('is resumed after a failed login', async () => {
    const world = new RealWorld();
    await world.model([httpError(401, 'Bad key', 'authentication_error')]);
    await world.cli(agent, 'run', '--task-id', 't', '--', 'Remember the zebra');
    const model = await world.model([say('Done.')]);
    expect((await world.json('resume', 't', '--wait')).result).toBe('Done.');
    expect(sent(model.requests[0])).toContain('Remember the zebra');
  });

  test('answers although its supervisor is killed', async () => {
    const world = new RealWorld();
    const model = await world.model([say('A slow answer.')], { pace: { latency: 200, chunkSize: 2 } });
    const { pid } = await world.json(agent, 'run', '--bg', '--task-id', 't', '--', 'hi');
    await eventually(() => expect(model.requests).toHaveLength(1));
    await kill(pid);
    expect(await world.outcome('t')).toMatchObject({ status: 'completed', result: 'A slow answer.' });
    expect(model.requests).toHaveLength(1);
  });

  test('is `incompatible` when it refuses a flag', async () => {
    const world = new RealWorld();
    await world.model([say('Done.')]);
    const { json } = await world.cli(agent, 'run', '--arg=--no-such-flag', '--', 'hi');
    const [, installed, tested] = /([\d.]+) refused.*tested with ([\d.]+)\. .*--no-such-flag/.exec(json.detail);
    expect([json.cause, installed]).toEqual(['incompatible', tested]);
  });
});

test('the real claude keeps to --max-turns and --model', async () => {
  const world = new RealWorld();
  const model = await world.model([TOOLS.claude.shell('ls')]);
  expect((await world.json('claude', 'run', '--max-turns', '2', '--model', 'sonnet', '--', 'hi')).cause).toBe(
    'max_turns',
  );
  expect(model.requests.map((request) => request.model)).toEqual(Array(2).fill(expect.stringContaining('sonnet')));
});

test('the real claude, as root, says what full access needs', async () => {
  const world = new RealWorld();
  await world.model([say('Done.')]);
  expect((await world.json('claude', 'run', '--access', 'full', '--', 'hi')).action).toMatch(/not root.*IS_SANDBOX=1/);
});
