// Workers on machines of their own, and each part of a cluster failing.
import { statSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { machine, redisFor, workerIn } from '../support/cluster.js';
import { say } from '../support/model-server.mjs';
import { drivers, RealWorld } from '../support/real-world.js';
import { eventually, StandInWorld, UP, writes } from '../support/world.js';

const Q = ['--queue', 'q'];

async function machines(world, redis, setUp = () => ({})) {
  const started = ['one', 'two'].map(async (name, index) => {
    const own = machine(index + 1);
    const { env, flags } = setUp(name, own);
    const worker = await workerIn(world, name, {
      via: own.via,
      flags,
      env: { ...env, SUBAGENT_REDIS_URL: redis.urlAt(own.address) },
    });
    return [name, { ...worker, ...own }];
  });
  return Object.fromEntries(await Promise.all(started));
}

test('real Codex on two machines ports each file, mends what fails its check, and it all lands', async () => {
  const world = new RealWorld('codex');
  const redis = await redisFor(world);
  for (const name of ['a', 'b', 'c']) world.write(`src/${name}.js`, `${name}\n`);
  const turns = {};
  const { url } = await world.model(
    ({ messages }) => {
      const [, name] = /Port src\/(\w)/.exec(JSON.stringify(messages));
      const port = [drivers.codex.shell(`mv src/${name}.js src/${name}.ts`), say('Ported')];
      turns[name] = (turns[name] ?? 0) + 1;
      return [...(name === 'b' ? [say('Not yet')] : []), ...port][turns[name] - 1];
    },
    undefined,
    [],
  );
  await machines(world, redis, (name, { address }) => {
    const { child } = world.spawn([
      'socat',
      `TCP-LISTEN:80,bind=${address},fork,reuseaddr`,
      `TCP:${new URL(url).host}`,
    ]);
    onTestFinished(() => void child.kill());
    return {
      env: drivers.codex.point(`http://${address}`, world.folder(name, 'home')),
      flags: ['--agent', 'codex', '--max-parallel', '1'],
    };
  });
  const { json } = await world.cli(
    'codex',
    'run',
    ...Q,
    '--each',
    'src/*.js',
    '--verify',
    'test ! -e {item}',
    '--apply',
    '--',
    'Port {item}',
  );
  expect(json).toMatchObject({ applied: true, counts: { completed: 3 } });
  expect([new Set(json.tasks.map(({ worker }) => worker)).size, turns]).toEqual([2, { a: 2, b: 3, c: 2 }]);
  expect(['a.ts', 'b.ts', 'c.ts', 'b.js'].map((name) => world.read(`src/${name}`))).toEqual([
    'a\n',
    'b\n',
    'c\n',
    undefined,
  ]);
});

async function begun() {
  const world = new StandInWorld().repository();
  const redis = await redisFor(world);
  const workers = await machines(world, redis);
  world.script(
    't',
    [{ write: ['first', 'x'] }, UP, { until: 't-go' }, { say: 'Later' }, { mark: 'end' }, { answer: 'First' }],
    writes({ second: 'x' }, 'Second'),
  );
  const { pid } = await world.json('run', ...Q, '--bg', '--task-id', 't', '--apply', '--', 't');
  await world.reached('up');
  await eventually(async () => expect((await world.json('status', 't')).status).toBe('running'));
  return { world, redis, pid, worker: workers[world.starts('t')[0].env.ON_WORKER] };
}

const isAlive = (pid) => {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
};

test.each([
  ['killed', (worker) => worker.stop()],
  ['cut off', (worker) => worker.cable('down')],
])('the task of a worker that is %s runs on another from the same base, and only that lands', async (how, fail) => {
  const { world, worker } = await begun();
  await fail(worker);
  if (how === 'cut off') world.go('t');
  const { applied, tasks } = await world.json('wait', 't');
  expect([applied, tasks[0].result, tasks[0].attempts.map(({ error }) => error)]).toEqual([
    true,
    'Second',
    ['lost', undefined],
  ]);
  worker.cable('up');
  await eventually(() => expect(isAlive(world.starts('t')[0].pid)).toBe(false));
  expect([world.read('first'), world.read('second'), world.starts('t').length]).toEqual([undefined, 'x', 2]);
  expect(world.starts('t')[1].prompt).toBe(world.starts('t')[0].prompt);
});

async function expectOneRun(world, reply) {
  expect([reply.applied, world.read('first'), world.starts('t').length]).toEqual([true, 'x', 1]);
  expect((await world.events('t')).flatMap(({ text }) => text ?? [])).toEqual(['Later', 'First']);
}

test('a Redis that restarts empty loses neither a running task nor a waiting one', async () => {
  const { world, redis } = await begun();
  await world.cli('run', ...Q, '--agent', 'codex', '--bg', '--task-id', 'waits', '--', 'hi');
  await redis.stop();
  await eventually(async () => expect((await world.json('status', 't')).detail).toMatch(/Redis at .* cannot be used/));
  world.go('t');
  await world.reached('end');
  await redis.start();
  await expectOneRun(world, await world.json('wait', 't'));
  await workerIn(world, 'three', { flags: ['--agent', 'codex'] });
  expect((await world.outcome('waits')).result).toBe('Hello');
});

test.each([false, true])(
  'a submitter that is killed takes the outcome at its resume (Redis emptied: %s)',
  async (isEmptied) => {
    const { world, redis, pid } = await begun();
    process.kill(pid, 'SIGKILL');
    await eventually(async () => expect((await world.json('status', 't')).held_for).toBe('resume'));
    world.go('t');
    await eventually(() => expect(redis.cli('keys', '*:pack:*-*:*')).toMatch('pack'));
    if (isEmptied) redis.cli('flushall');
    await expectOneRun(world, await world.json('resume', 't', '--wait'));
  },
);

test('a cancel reaches the worker after its submitter was killed', async () => {
  const { world, pid } = await begun();
  process.kill(pid, 'SIGKILL');
  expect(await world.json('cancel', 't')).toMatchObject({ status: 'cancelled', changed_files: ['first'] });
  await eventually(() => expect(isAlive(world.starts('t')[0].pid)).toBe(false));
});

test('a cancel while Redis is down reaches the worker when that is back, and keeps its edits', async () => {
  const { world, redis } = await begun();
  await redis.stop();
  await eventually(async () => expect((await world.json('status', 't')).detail).toMatch('cannot be used'));
  const cancelled = world.json('cancel', 't');
  await eventually(() => expect(Object.keys(world.stateFiles()).join()).toMatch('request-cancel'));
  expect((await world.json('status', 't')).status).toBe('running');
  await redis.start();
  expect(await cancelled).toMatchObject({ status: 'cancelled', changed_files: ['first'] });
  expect(isAlive(world.starts('t')[0].pid)).toBe(false);
});

test('a wait with the wrong password says so, and leaves the outcome for a resume', async () => {
  const { world, pid } = await begun();
  process.kill(pid, 'SIGKILL');
  const url = Object.assign(new URL(world.env.SUBAGENT_REDIS_URL), { password: 'not-the-one' }).href;
  const { json } = await world.call(['wait', 't'], { env: { SUBAGENT_REDIS_URL: url } });
  expect(json.tasks[0]).toMatchObject({ status: 'held', detail: expect.stringMatching(/WRONGPASS.*password.*resume/) });
  world.go('t');
  await expectOneRun(world, await world.json('resume', 't', '--wait'));
});

test('a change that does not fit in Redis fails, says where it is, and leaves no draft', async () => {
  const world = new StandInWorld().repository();
  const redis = await redisFor(world);
  await workerIn(world, 'one');
  redis.cli('config', 'set', 'maxmemory', '8mb');
  world.script('t', writes({ big: 'x' }));
  const { detail } = await world.json('run', ...Q, '--verify', 'head -c 12000000 /dev/urandom >big', '--', 't');
  const [, folder] = /too full for its change of 13 MB, which is in (.*) there/.exec(detail) ?? [];
  expect([folder && statSync(`${folder}/big`).size, redis.cli('keys', '*:draft:*').trim()], detail).toEqual([12e6, '']);
});

test('ignore rules and grants hold on a worker as they do here', async () => {
  const world = new StandInWorld().repository();
  await redisFor(world);
  await workerIn(world, 'one');
  world.write('.git/info/exclude', '*.tmp\n');
  world.git('config', 'core.excludesFile', world.write('.git/mine', '*.bak\n'));
  world.script('t', writes({ kept: 'x', 'a.tmp': 'x', 'a.bak': 'x' }));
  expect((await world.json('run', ...Q, '--', 't')).changed_files).toEqual(['kept']);
  await world.json('run', ...Q, '--access', 'read', '--tools', 'Read', '--', 'hi');
  expect(world.starts('hi')[0].args.join(' ')).toMatch(/--tools.Read( |$)/);
  expect(await world.json('run', ...Q, '--access', 'read', '--allowed-tools', 'Bash', '--', 'no')).toMatchObject({
    error: 'agent_failed',
    cause: 'incompatible',
    detail: expect.stringMatching('forbids'),
  });
});
