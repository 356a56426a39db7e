// What works through a queue as it does without one. Redis is real, and the agents are the stand-in.
import { once } from 'node:events';
import { truncateSync } from 'node:fs';
import { createServer } from 'node:tls';
import { expect, onTestFinished, test } from 'vitest';
import { PASSWORD, redisFor, workerIn } from '../support/cluster.js';
import { TeamWorld } from '../support/team-world.js';
import {
  eventually,
  expectRefusal,
  HANG,
  LOGGED_OUT,
  StandInWorld,
  statuses,
  UP,
  verdict,
  writes,
} from '../support/world.js';

const Q = ['--queue', 'q'];
const workersOf = (world, name) => world.starts(name).map(({ env }) => env.ON_WORKER);

async function cluster(files) {
  const world = new StandInWorld().repository(files);
  return { world, redis: await redisFor(world) };
}

test('a plan with a setup, a check, a reviewer and a fallback lands, and no secret crosses', async () => {
  const { world, redis } = await cluster({ '.gitignore': 'built\n', old: 'x' });
  world.write('unsaved', 'mine');
  const traffic = await redis.monitor();
  const env = { ANTHROPIC_API_KEY: 'sk-worker-0123456789' };
  const config = {
    agents: {
      theirs: { extends: 'claude', model: 'worker-model' },
      down: { extends: 'claude', env: { STAND_IN_SCRIPT: 'down' } },
    },
  };
  for (const name of ['one', 'two'])
    await workerIn(world, name, { flags: ['--agent', 'theirs,claude,down'], config, env });
  world.env.ANTHROPIC_API_KEY = 'sk-submitter-0123456789';
  world.configure('max_parallel: 1');
  world.script('down', LOGGED_OUT);
  world.script('Review', verdict('approve'));
  world.script(
    'first',
    [{ shell: 'cp unsaved copy; rm old' }, { answer: `Key ${env.ANTHROPIC_API_KEY}` }],
    writes({ ok: '1' }, 'Mended'),
  );
  world.script('second', [{ shell: 'cat copy >second' }, { answer: 'Done' }]);
  const tasks = [
    {
      id: 'a',
      prompt: 'first',
      agent: 'theirs',
      setup: 'touch built',
      verify: 'test -f built -a -f ok',
      review: 'claude',
    },
    { id: 'b', prompt: 'second', agent: 'down', fallback: 'claude', after: 'a' },
  ];
  const { json } = await world.plan(tasks, ...Q);
  expect(statuses(json)).toEqual({ a: 'completed', b: 'completed' });
  expect(json.tasks[0]).toMatchObject({
    result: 'Mended',
    changed_files: ['copy', 'ok', 'old'],
    review: { verdict: 'approve' },
  });
  expect(json.tasks[0]).toMatchObject({
    action: 'subagent-cli apply a',
    usage: { cost_usd: 0.0018 },
    worker: expect.any(String),
  });
  const [turn, retry] = world.starts('first');
  expect([retry.env.ON_WORKER, retry.cwd, retry.args.join(' ')]).toEqual([
    turn.env.ON_WORKER,
    turn.cwd,
    expect.stringMatching(/worker-model.*--resume|--resume.*worker-model/),
  ]);
  expect([turn.env.ANTHROPIC_API_KEY, turn.env.SUBAGENT_REDIS_URL, world.heldSlots()]).toEqual([
    env.ANTHROPIC_API_KEY,
    undefined,
    [],
  ]);
  expect(await world.events('a')).toContainEqual({ type: 'text', text: 'Key [masked]' });
  expect((await world.json('result', 'b', '--diff')).diff).toContain('+mine');
  expect((await world.json('apply', 'b', '--verify', 'test -f ok')).applied).toBe(true);
  expect(['second', 'old', 'built'].map((name) => world.read(name))).toEqual(['mine', undefined, undefined]);
  expect(traffic()).toContain('Key [masked]');
  expect(traffic() + JSON.stringify(world.stateFiles())).not.toMatch(new RegExp(`sk-(worker|submitter)|${PASSWORD}`));
  await eventually(() => expect(redis.cli('keys', '*').match(/:(log|progress):.*/g)).toBeNull());
});

test("a worker's key stays there, as do ignored files, and a folder made here shows each new change", async () => {
  const { world } = await cluster({ '.gitignore': 'out', known: 'committed-123' });
  const env = {
    ANTHROPIC_API_KEY: 'sk-worker-0123456789',
    DB_PASSWORD: 'committed-123',
    APP_KEY: 'BEGIN\n0123456789abcdef\nEND',
  };
  const worker = await workerIn(world, 'one', { env });
  const shell = 'echo "key=$ANTHROPIC_API_KEY $DB_PASSWORD $APP_KEY" >settings; mkdir out; echo report >out/report';
  world.script('t', [{ shell }, { answer: 'Done' }], writes({ more: 'more' }));
  const { warnings } = await world.json('run', ...Q, '--task-id', 't', '--', 't');
  expect(warnings).toContainEqual(expect.stringMatching(/masked in \["settings"\]/));
  world.script('Review', verdict('approve'));
  await world.cli('review', '--task', 't');
  const { workspace } = await world.json('send', 't', '--', 'more');
  expect(['settings', 'more'].map((name) => world.read(name, workspace))).toEqual([
    'key=[masked] committed-123 [masked]\n',
    'more',
  ]);
  await worker.stop('SIGTERM');
  expect(world.read('out/report', warnings.at(-1).split(', in ')[1])).toBe('report\n');
});

test('the base goes to a worker once, and then only what is new', async () => {
  const noise = Array.from({ length: 40_000 }, (_, index) => Math.imul(index, 2_654_435_761).toString(36)).join();
  const { world, redis } = await cluster({ noise });
  await workerIn(world, 'one');
  const sentOut = () => Number(/total_net_output_bytes:(\d+)/.exec(redis.cli('info', 'stats'))[1]);
  const run = () => world.json('run', ...Q, '--each-line', world.write('../items', 'a\nb\nc\n'), '--', 'hi');
  expect((await run()).counts).toEqual({ completed: 3 });
  const first = sentOut();
  world.write('new', 'x');
  expect((await run()).counts).toEqual({ completed: 3 });
  expect([first > 150_000, first < 300_000, sentOut() - first < 50_000]).toEqual([true, true, true]);
});

test('logs follow a task, a cancel keeps its edits, and resume and send go to the session', async () => {
  const { world } = await cluster();
  const workers = { one: await workerIn(world, 'one'), two: await workerIn(world, 'two') };
  world.script(
    't',
    [{ write: ['half', 'x'] }, { say: 'So far' }, HANG],
    [{ answer: 'Resumed' }],
    [{ answer: 'Followed' }],
  );
  await world.cli('run', ...Q, '--bg', '--task-id', 't', '--', 't');
  const { output, done } = world.start(['logs', 't', '--follow']);
  await eventually(() => expect(output.stdout).toContain('So far'));
  expect(await world.json('status', 't')).toMatchObject({ status: 'running', activity: 'So far' });
  expect(await world.json('cancel', 't')).toMatchObject({
    status: 'cancelled',
    result: 'So far',
    changed_files: ['half'],
  });
  expect((await done).stdout).toContain('"finished"');
  expect((await world.json('resume', 't', '--wait')).result).toBe('Resumed');
  expect((await world.json('send', 't', '--task-id', 'u', '--', 'More')).result).toBe('Followed');
  const [home] = workersOf(world, 't');
  expect(workersOf(world, 't')).toEqual([home, home, home]);
  expect(await workers[home].stop('SIGTERM')).toMatchObject({ code: 0, stderr: '' });
  const last = await world.json('send', 'u', '--', 'Last');
  expect([last.status, last.warnings]).toEqual(['completed', [expect.stringContaining('session is gone')]]);
  expect(world.starts('Your')[0].prompt).toMatch(/Resumed.*More.*Followed.*Now this is new.\n\nLast/s);
});

test('a task waits for a worker that fits, and status says so; a worker that drains finishes its own', async () => {
  const { world } = await cluster();
  await workerIn(world, 'reader', { flags: ['--access', 'read'] });
  await workerIn(world, 'other', { flags: ['--agent', 'codex', '--access', 'full'] });
  world.script('t', [UP, { until: 'all-go' }, { answer: 'Done' }]);
  const submit = (id, ...flags) => world.json('run', ...Q, '--bg', '--task-id', id, ...flags, '--', 't');
  expect(await submit('t')).toMatchObject({
    status: 'queued',
    detail: expect.stringMatching(/No live worker .* claude with edit/),
  });
  await submit('checked', '--access', 'read', '--verify', 'true');
  await submit('bold', '--bypass');
  await world.cli('cancel', 'checked');
  const writer = await workerIn(world, 'writer', { flags: ['--max-parallel', '2'] });
  await world.reached('up');
  const drained = writer.stop('SIGTERM');
  await eventually(async () =>
    expect(await world.json('agents', ...Q)).toContainEqual(
      expect.objectContaining({ name: writer.name, running: 1, draining: true }),
    ),
  );
  await submit('late');
  world.go('all');
  expect([(await world.outcome('t')).result, (await drained).code, workersOf(world, 't')]).toEqual([
    'Done',
    0,
    ['writer'],
  ]);
  expect((await world.json('status', 'late', 'bold')).map(({ status }) => status)).toEqual(['queued', 'queued']);
  expect(await world.json('agents', ...Q)).toHaveLength(2);
});

test('a team works over a queue, and a conflict is mended there', async () => {
  const world = new TeamWorld({
    lead: ['@ann a', [{ shell: 'cp a b' }, { answer: 'Done' }], [{ answer: 'Not mended' }], writes({ a: 'both\n' })],
    ann: [writes({ a: 'ann\n' })],
  }).repository();
  await redisFor(world);
  await workerIn(world, 'one', { flags: ['--agent', 'lead,ann'], config: world.read('config.yaml', world.home) });
  world.configure('');
  expect((await world.team(...Q)).json).toMatchObject({ result: 'Done', changed_files: ['a', 'b'] });
  world.write('a', 'mine\n');
  world.git('config', 'color.ui', 'always');
  const { json } = await world.follow((await world.json('apply', 'team')).action);
  expect(json.detail).toBe('Conflict markers are left in a');
  const { tasks } = await world.json('resume', json.group_id, '--wait');
  expect([(await world.follow(tasks[0].action)).json.applied, world.read('a'), world.read('b')]).toEqual([
    true,
    'both\n',
    'ann\n',
  ]);
});

test('over TLS the host is named, by which a shared server finds its certificate', async () => {
  const names = [];
  const SNICallback = (name, done) => names.push(name) && done(new Error('enough'));
  const server = createServer({ SNICallback }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  const env = { SUBAGENT_REDIS_URL: `rediss://localhost:${server.address().port}` };
  await new StandInWorld().call(['agents', ...Q], { env });
  expect(names[0]).toBe('localhost');
});

test('what cannot work is refused, and leaves no task', async () => {
  const { world, redis } = await cluster();
  const run = (env, ...flags) => world.call(['run', ...Q, ...flags, '--', 'hi'], { env });
  const at = (url) => ({ SUBAGENT_REDIS_URL: url });
  expectRefusal(await run(at('')), 'invalid_usage', /not set/);
  for (const url of [
    redis.urlAt('127.0.0.1').replace(PASSWORD, 'not-the-password'),
    `redis://127.0.0.1:${redis.port}`,
  ]) {
    expectRefusal(await run(at(url)), 'connection_or_auth_failure', /WRONGPASS|NOAUTH/);
    expectRefusal(
      await world.call(['worker', ...Q], { env: at(url) }),
      'connection_or_auth_failure',
      /WRONGPASS|NOAUTH/,
    );
  }
  expectRefusal(await run({}, '--env', 'A=b'), 'unsupported', /--env/);
  expectRefusal(await run({}, '--in-place'), 'unsupported', /--in-place/);
  expectRefusal(await run({}, '--cwd', world.folder('plain')), 'invalid_usage', /--queue needs git/);
  expectRefusal(await world.cli('worker', ...Q, '--agent', 'nobody'), 'agent_not_found', /nobody/);
  redis.signal('SIGSTOP');
  expectRefusal(await world.cli('agents', ...Q), 'connection_or_auth_failure', /does not answer/);
  redis.signal('SIGCONT');
  truncateSync(world.write('large', ''), 257 * 2 ** 20);
  expectRefusal(await run({}), 'limit_exceeded', /256 MB.*large/);
  await redis.stop();
  expectRefusal(await world.cli('agents', ...Q), 'connection_or_auth_failure', /ECONNREFUSED/);
  expect(await world.json('status')).toEqual([]);
});
