import { execFileSync } from 'node:child_process';
import { copyFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { BUNDLE, expectRefusal, HANG, StandInWorld } from '../support/world.js';

describe.each(['claude', 'codex'])('%s', (agent) => {
  test('run --bg, then wait, gives the answer', async () => {
    const world = new StandInWorld();
    world.script('job', [{ say: 'Let me look.' }, { until: 'job-go' }, { answer: 'Hello' }]);
    const started = await world.cli(agent, 'run', '--task-id', 't1', '--bg', '--', 'job');
    expect(started.json).toMatchObject({
      task_id: 't1',
      status: 'running',
      pid: expect.any(Number),
      mode: 'background',
      agent,
    });
    expect(started.code).toBe(0);
    world.go('job');
    const usage = { input_tokens: 100, output_tokens: 10, ...(agent === 'claude' && { cost_usd: 0.0006 }) };
    const task = {
      task_id: 't1',
      status: 'completed',
      exit_code: 0,
      result: 'Hello',
      agent,
      session_id: 'job',
      duration_ms: expect.any(Number),
      usage,
    };
    const waited = await world.cli('wait', 't1');
    expect(waited.json).toEqual({
      status: 'completed',
      counts: { completed: 1 },
      tasks: [task],
      usage,
      cursor: expect.any(String),
    });
    expect([waited.code, waited.stdout.length < 400]).toEqual([0, true]);
    expect(await world.json(agent, 'result', '--task-id', 't1')).toEqual(task);
    expect(await world.json('status', 't1')).toEqual({ ...task, result: undefined });
  });

  test('an answer and a tool that talk of errors are completed', async () => {
    const text = 'API Error: 401 Unauthorized. Rate limit reached. You’ve hit your usage limit.';
    const { code, json } = await new StandInWorld().run(
      't',
      [{ shell: 'echo 401 Unauthorized' }, { stderr: text }, { answer: text }],
      '--agent',
      agent,
    );
    expect([code, json.status, json.result]).toEqual([0, 'completed', text]);
  });

  test('exit 0 without a final event is no success, and the text so far is kept', async () => {
    const { code, json } = await new StandInWorld().run('t', [{ say: 'Half' }], '--agent', agent);
    expect(json).toMatchObject({
      status: 'failed',
      error: 'agent_failed',
      cause: 'no_result',
      exit_code: 0,
      result: 'Half',
      action: 'subagent-cli resume t',
    });
    expect(code).toBe(1);
  });
});

test('the default agent is the configured one, else the first that is installed', async () => {
  const world = new StandInWorld();
  expect((await world.json('run', '--', 'hi')).agent).toBe('claude');
  world.configure('default_agent: codex\n');
  expect((await world.json('run', '--', 'hi')).agent).toBe('codex');
});

test('the bundle runs when it is copied alone', () => {
  const world = new StandInWorld();
  copyFileSync(BUNDLE, world.path('alone.cjs'));
  const stdout = execFileSync(process.execPath, [world.path('alone.cjs'), 'run', '--', 'hi'], {
    cwd: world.cwd,
    env: world.env,
  });
  expect(JSON.parse(stdout).result).toBe('Hello');
});

test('a long answer comes back whole', async () => {
  const answer = 'é😀"\n\u2028 '.repeat(60_000);
  const world = new StandInWorld();
  expect((await world.run('t', [{ answer }])).json.result).toBe(answer);
  expect((await world.outcome('t')).result).toBe(answer);
});

describe('prompts', () => {
  test.each([
    ['a flag', 'claude', '--help me', '--help me'],
    ['a slash command', 'claude', '/clear the cache', ' /clear the cache'],
    ['a slash command', 'codex', '/clear the cache', '/clear the cache'],
    ['shell syntax', 'codex', 'say $(touch x) `id` %PATH% "; ls', 'say $(touch x) `id` %PATH% "; ls'],
  ])('one that looks like %s reaches %s as text', async (_, agent, typed, received) => {
    const world = new StandInWorld();
    expect((await world.json(agent, 'run', '--', typed)).status).toBe('completed');
    const [start] = world.starts(/\w+/.exec(typed)[0]);
    expect(start.prompt).toBe(received);
    expect(start.args.join(' ')).not.toContain(typed);
  });

  test('150 kB arrive intact, from a file and from stdin', async () => {
    const world = new StandInWorld();
    const prompt = `big ${'ünï😀\n'.repeat(15_000)}`;
    await world.cli('run', '--prompt-file', world.write('p.txt', prompt));
    await world.call(['run', '--prompt-file', '-'], { input: prompt });
    expect(world.starts('big').map((start) => start.prompt === prompt)).toEqual([true, true]);
  });

  test('a file saved on Windows reads like a clean one; quoted CRLF stays', async () => {
    const world = new StandInWorld();
    await world.cli('run', '--prompt-file', world.write('p.txt', '\uFEFF/one\r\ntwo\r\n'));
    await world.cli('run', '--prompt-file', world.write('p.txt', 'one\nquoted\r\n'));
    expect(world.starts('one').map(({ prompt }) => prompt)).toEqual([' /one\ntwo\n', 'one\nquoted\r\n']);
  });

  test.each([
    ['UTF-16', Buffer.from('\uFEFFhello', 'utf16le'), 'invalid_usage', /not UTF-8/],
    ['UTF-16 with no BOM', Buffer.from('hello', 'utf16le'), 'invalid_usage', /not UTF-8/],
    ['Latin-1', Buffer.from('café', 'latin1'), 'invalid_usage', /not UTF-8/],
    ['blank', Buffer.from('\uFEFF \r\n'), 'invalid_usage', /empty/],
    ['past 10 MB', Buffer.alloc(10 * 1024 * 1024 + 1, 'a'), 'limit_exceeded', /10 MB/],
  ])('a file that is %s is refused', async (_, content, error, detail) => {
    const world = new StandInWorld();
    expectRefusal(await world.cli('run', '--prompt-file', world.write('p.txt', content)), error, detail);
    expect(world.stateFiles()).toEqual({});
  });
});

test('--cwd and its aliases choose the folder', async () => {
  const world = new StandInWorld();
  const folder = world.folder('work', 'sub');
  for (const flag of ['--cwd', '--workdir', '--dir']) await world.cli('run', flag, 'sub', '--', 'here');
  expect(world.starts('here').map(({ cwd, env }) => [cwd, env.PWD])).toEqual(Array(3).fill([folder, folder]));
});

test('--dry-run shows the command that a run would use, and stores nothing', async () => {
  const world = new StandInWorld();
  const args = ['claude', 'run', '-m', 'sonnet', '--max-turns', '3', '--arg=--effort=low', '--env', 'A=value-of-a'];
  const { json, stdout } = await world.cli(...args, '--dry-run', '--', 'job');
  expect(json).toMatchObject({ cwd: world.cwd, env: expect.arrayContaining(['A']) });
  expect(json.command.join(' ')).toContain('--model sonnet --max-turns 3 --effort=low');
  expect(stdout).not.toContain('value-of-a');
  expect([world.stateFiles(), world.starts('job')]).toEqual([{}, []]);
  await world.cli(...args, '--', 'job');
  expect(world.starts('job')[0].args).toEqual(json.command.slice(1));
});

describe('an agent that does not end', () => {
  test('is stopped by --timeout, with its text so far', async () => {
    const chatter = Array(600)
      .fill([{ say: 'Busy' }, { sleep: 100 }])
      .flat();
    const { json } = await new StandInWorld().run('t', chatter, '--timeout', '4s');
    expect(json).toMatchObject({ status: 'failed', error: 'timeout', cause: 'total', result: 'Busy' });
    expect(json.exit_code).toBeUndefined();
  });

  test('is stopped by --idle-timeout, and keeps its session', async () => {
    const { json } = await new StandInWorld().run('t', [HANG], '--idle-timeout', '3');
    expect(json).toMatchObject({
      error: 'timeout',
      cause: 'idle',
      session_id: 't',
      detail: 'The agent was silent for 3s',
    });
  });

  test('is not idle while it talks', async () => {
    const chatter = Array(25)
      .fill([{ say: 'Busy' }, { sleep: 200 }])
      .flat();
    expect(
      (await new StandInWorld().run('t', [...chatter, { answer: 'Done' }], '--idle-timeout', '3')).json.status,
    ).toBe('completed');
  });

  test('after its final event is completed', async () => {
    expect((await new StandInWorld().run('t', [{ answer: 'Done' }, HANG])).json).toMatchObject({
      status: 'completed',
      result: 'Done',
    });
  });
});

test('a flag that the CLI has dropped is `incompatible`, with both versions', async () => {
  const { json } = await new StandInWorld().run('t', [
    { silent: true, stderr: "error: unknown option '--verbose'", exit: 1 },
  ]);
  expect(json).toMatchObject({
    error: 'agent_failed',
    cause: 'incompatible',
    detail: expect.stringMatching(/9\.9\.9.*2\.1\.\d+.*--verbose/),
  });
});

test('a CLI that dies at birth fails with its stderr', async () => {
  const { json } = await new StandInWorld().run('t', [
    { silent: true, stderr: '\x1b[31mlibfoo.so is missing\x1b[0m', exit: 3 },
  ]);
  expect(json).toMatchObject({
    error: 'agent_failed',
    cause: 'exit',
    exit_code: 3,
    detail: 'libfoo.so is missing',
  });
});

test('a start that clashed with another and did no work is repeated, twice at most', async () => {
  const world = new StandInWorld();
  const clash = [{ silent: true, stderr: 'Error: database is locked', exit: 1 }];
  const once = await world.json('codex', 'run', '--', world.script('once', clash, [{ answer: 'Done' }]));
  expect(once).toMatchObject({ status: 'completed', attempts: [{ status: 'failed' }, { status: 'completed' }] });
  expect((await world.run('always', clash)).json).toMatchObject({
    status: 'failed',
    detail: 'Error: database is locked',
  });
  expect(world.starts('always')).toHaveLength(3);
});

test('a line past 64 MB is skipped and reported', async () => {
  const world = new StandInWorld();
  const { json } = await world.run('t', [{ line: 'x'.repeat(65 * 1024 * 1024) }, { answer: 'Done' }]);
  expect(json).toMatchObject({ status: 'completed', result: 'Done', warnings: [expect.stringMatching(/past 64 MB/)] });
});
