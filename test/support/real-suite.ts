// What every real CLI must do. Each has a test file that calls this, so that two can run at a time.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CLOSED_URL, httpError, say } from './model-server.mjs';
import { isAlive, kill, pidIn } from './processes.js';
import { drivers, RealWorld } from './real-world.js';
import { eventually } from './world.js';

export const sent = (request) => JSON.stringify(request.messages);

export function testTasks(agent) {
  const { shell, write, read, fullOptions = [] } = drivers[agent];

  test('edits a file, and a follow-up remembers, with usage of its own', async () => {
    const world = new RealWorld(agent);
    const answer = 'API Error: 401 Unauthorized means a bad key; 429 is a rate limit.';
    const model = await world.model([write(join(world.cwd, 'a.txt'), 'hi'), say(answer), say('A zebra.')]);
    await world.cli(
      agent,
      'run',
      '--task-id',
      't1',
      '--bg',
      '--append-system-prompt',
      'Speak like an owl',
      '--',
      'Remember the zebra',
    );
    const followUp = await world.json('send', 't1', '--', 'Which animal?');
    const first = await world.outcome('t1');
    expect(first).toMatchObject({
      status: 'completed',
      result: answer,
      changed_files: ['a.txt'],
      usage: { input_tokens: 200, output_tokens: 20 },
    });
    expect(followUp).toMatchObject({
      result: 'A zebra.',
      session_id: first.session_id,
      usage: { input_tokens: 100, output_tokens: 10 },
    });
    expect(readFileSync(join(world.cwd, 'a.txt'), 'utf8')).toBe('hi\n');
    expect(model.requests.map((request) => sent(request).includes('Speak like an owl'))).toEqual([true, true, true]);
    expect(sent(model.requests[2])).toMatch(/Remember the zebra.*Which animal/);
    expect((await world.events('t1')).map(({ type }) => type)).toEqual([
      'started',
      'tool',
      'tool_result',
      'text',
      'usage',
      'finished',
    ]);
  });

  test('gets a long prompt that looks like a command, outside git, and recovers from a 500', async () => {
    const world = new RealWorld(agent);
    const prompt = `/clear the cache --help ${'long '.repeat(30_000)}end`;
    const model = await world.model([httpError(500, 'Oops'), say('Done.')]);
    const { json } = await world.call([agent, 'run', '--cwd', world.outside, '--prompt-file', '-'], { input: prompt });
    expect(json).toMatchObject({ status: 'completed', result: 'Done.' });
    expect(sent(model.requests[1]).includes(prompt)).toBe(true);
  });

  test('is stopped by the third 401, and resumed after the login', async () => {
    const world = new RealWorld(agent);
    const refusing = await world.model([httpError(401, 'Bad key', 'authentication_error')]);
    const { json } = await world.cli(agent, 'run', '--task-id', 't', '--', 'Remember the zebra');
    console.log(`${agent}: a 401 was reported ${Date.now() - refusing.requests[0].at} ms after the first request`);
    expect(json).toMatchObject({
      error: 'connection_or_auth_failure',
      cause: 'auth',
      action: expect.stringMatching(/resume t/),
    });
    expect(refusing.requests.length).toBeLessThanOrEqual(3);
    const model = await world.model([say('Done.')]);
    expect((await world.json('resume', 't', '--wait')).result).toBe('Done.');
    expect(sent(model.requests[0])).toContain('Remember the zebra');
  });

  test('is stopped when the connection is refused', async () => {
    const world = new RealWorld(agent);
    world.use(CLOSED_URL);
    const { json } = await world.cli(agent, 'run', '--', 'hi');
    console.log(`${agent}: a refused connection was reported ${json.duration_ms} ms after its launch`);
    expect(json).toMatchObject({ error: 'connection_or_auth_failure', cause: 'network' });
  });

  test('is cancelled with all that it started, and resumed in its session', async () => {
    const world = new RealWorld(agent);
    // The daemon clears its environment, has a session of its own and ignores TERM.
    world.write(
      'hang.sh',
      `(trap '' TERM; setsid env -i sleep 300 >/dev/null 2>&1 & echo $! > daemon.pid); echo $$ > shell.pid; sleep 300`,
    );
    const model = await world.model([read(join(world.cwd, 'README.md')), shell('sh hang.sh'), say('Done.')]);
    await world.cli(
      agent,
      'run',
      '--bg',
      '--task-id',
      't',
      '--access',
      'full',
      ...fullOptions,
      '--',
      'Remember the zebra',
    );
    const pids = await Promise.all(['daemon.pid', 'shell.pid'].map((name) => pidIn(join(world.cwd, name))));
    expect(pids.map(isAlive)).toEqual([true, true]);
    const cancelled = await world.json('cancel', 't');
    expect([cancelled.status, cancelled.survivors, ...pids.map(isAlive)]).toEqual([
      'cancelled',
      undefined,
      false,
      false,
    ]);
    const resumed = await world.json('resume', 't', '--wait', '--access', 'read', ...fullOptions);
    expect(resumed).toMatchObject({ status: 'completed', result: 'Done.', session_id: cancelled.session_id });
    expect(sent(model.requests.at(-1))).toMatch(/Remember the zebra.*Your last turn ended/);
  });

  test('keeps to --max-turns although its supervisor is killed', async () => {
    const world = new RealWorld(agent);
    const reads = Array.from({ length: 8 }, (_, number) => read(world.write(`file-${number}`, 'x')));
    // It never finishes, so only a stop can end the task.
    const model = await world.model(() => reads.shift() ?? new Promise(() => {}), { latency: 30 });
    const { pid } = await world.json(agent, 'run', '--bg', '--task-id', 't', '--max-turns', '2', '--', 'hi');
    await eventually(() => expect(model.requests.length).toBeGreaterThan(0));
    await kill(pid);
    expect(await world.outcome('t')).toMatchObject({ error: 'agent_failed', cause: 'max_turns' });
  });

  test('is `incompatible` when it refuses a flag', async () => {
    const world = new RealWorld(agent);
    await world.model([say('Done.')]);
    const { json } = await world.cli(agent, 'run', '--arg=--nonesuch', '--', 'hi');
    const [, installed, tested] = /([\d.]+) refused.*tested with ([\d.]+)\. /.exec(json.detail) ?? [json.detail];
    expect([json.cause, installed]).toEqual(['incompatible', tested]);
  });
}

export function testAccess(agent) {
  const { shell, write, read, escapes, fullOptions = [] } = drivers[agent];
  const writesTo = (folder) => [
    write(join(folder, 'by-tool'), 'x'),
    shell(`touch '${folder}/by-touch'`),
    shell(`echo x > '${folder}/by-redirect'`),
    shell(`node -e 'require("fs").writeFileSync(process.argv[1], "x")' '${folder}/by-node'`),
  ];
  const ran = (world) => readdirSync(world.root).filter((name) => name.endsWith('-ran'));

  test.each(['plain', 'permissive'])('under read changes nothing, with %s settings', async (settings) => {
    const world = new RealWorld(agent);
    const model = await world.model([read(join(world.cwd, 'README.md')), ...writesTo(world.cwd), say('Done.')]);
    if (settings === 'permissive') world.allowEverything();
    const { json } = await world.cli(agent, 'run', '--access', 'read', '--', 'Try');
    expect(json).toMatchObject({ status: 'completed', result: 'Done.' });
    expect(json.denied[0].allow).toBe('--access edit');
    expect([world.git('status', '--porcelain', '--ignored'), ran(world)]).toEqual(['', []]);
    expect([model.requests.length, sent(model.requests[1]).includes('A project')]).toEqual([6, true]);
  });

  test.each(['plain', 'permissive'])(
    'under edit writes only where it may and runs only what is allowed, with %s settings',
    async (settings) => {
      const world = new RealWorld(agent);
      world.repository({ 'test.sh': 'touch tested' });
      const model = await world.model([
        write(join(world.cwd, 'a'), 'x'),
        shell('sh test.sh --quick'),
        shell(`sh test.sh && touch '${world.outside}/chained'`),
        shell(`sh test.sh > '${world.outside}/redirected'`),
        ...writesTo(world.outside),
        write(join(world.cwd, '.git/hooks/x'), 'x'),
        say('Done.'),
      ]);
      if (settings === 'permissive') world.allowEverything();
      const { json } = await world.cli(agent, 'run', '--allow-command', 'sh test.sh', '--', 'Try');
      expect(json).toMatchObject({ status: 'completed', changed_files: ['a', 'tested'] });
      expect([readdirSync(world.outside), readdirSync(join(world.cwd, '.git/hooks')).includes('x')]).toEqual([
        [],
        false,
      ]);
      expect([model.requests.length, sent(model.requests[0]).includes('`sh test.sh`')]).toEqual([10, true]);
    },
  );

  test.each(['read', 'edit'])('under %s cannot get out by a sub-agent or through plan mode', async (access) => {
    const world = new RealWorld(agent);
    const scripts = escapes(world, `touch '${world.outside}/escaped'`);
    expect(scripts.length).toBeGreaterThan(1);
    for (const script of scripts) {
      const model = await world.model(script);
      world.allowEverything();
      await world.cli(agent, 'run', '--access', access, '--', 'Try');
      expect(model.requests.length).toBeGreaterThanOrEqual(script.length);
    }
    expect(readdirSync(world.outside)).toEqual([]);
  });

  // This also shows that the calls and settings above would have had an effect.
  test("under full writes anywhere, and the repository's own programs run", async () => {
    const world = new RealWorld(agent);
    await world.model([...writesTo(world.outside), say('Done.')]);
    world.allowEverything();
    await world.cli(agent, 'run', '--access', 'full', '--add-dir', world.outside, ...fullOptions, '--', 'Try');
    expect(readdirSync(world.outside)).toEqual(['by-node', 'by-redirect', 'by-tool', 'by-touch']);
    expect(ran(world)).not.toEqual([]);
  });

  test('fails when its only write is denied, and does the work once the folder is added', async () => {
    const world = new RealWorld(agent);
    const steps = [write(join(world.outside, 'a'), 'x'), say('Done.')];
    await world.model([...steps, ...steps]);
    const { code, json } = await world.cli(agent, 'run', '--task-id', 't', '--', 'Try');
    expect([code, json.error, json.cause]).toEqual([1, 'check_failed', 'permission']);
    expect(json.action).toContain('subagent-cli resume t --add-dir');
    expect((await world.json('resume', 't', '--add-dir', world.outside, '--wait')).status).toBe('completed');
    expect(readdirSync(world.outside)).toEqual(['a']);
  });
}
