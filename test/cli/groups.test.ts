import { expect, test } from 'vitest';
import { eventually, expectRefusal, HANG, LOGGED_OUT, StandInWorld, statuses, UP } from '../support/world.js';

const lines = (count) => Array.from({ length: count }, (_, index) => `item ${index}\n`).join('');
const prompts = (world, name) =>
  world
    .starts(name)
    .map(({ prompt }) => prompt)
    .sort();

test('--each gives a task for each file, without what git ignores', async () => {
  const world = new StandInWorld().repository({
    '.gitignore': 'built/\n',
    'src/a b.js': '',
    'src/é/{item}.js': '',
    'src/c.ts': '',
  });
  for (const file of ['built/a.js', 'node_modules/x/a.js']) world.write(file, '');
  const { code, json } = await world.cli(
    'run',
    '--each',
    '**/*.js',
    '--read-only',
    '--',
    'Port {item}, {other} $& {result:x}',
  );
  expect([code, json.counts, json.tasks.map(({ item }) => item)]).toEqual([
    0,
    { completed: 2 },
    ['src/a b.js', 'src/é/{item}.js'],
  ]);
  expect(prompts(world, 'Port')).toEqual([
    'Port src/a b.js, {other} $& {result:x}',
    'Port src/é/{item}.js, {other} $& {result:x}',
  ]);
  const one = await world.json('run', '--each', 'built/*.js', '--read-only', '--', 'See');
  expect(one).toMatchObject({ group_id: expect.any(String), tasks: [{ item: 'built/a.js' }] });
  expect(prompts(world, 'See')).toEqual(['See\n\nbuilt/a.js']);
  expectRefusal(await world.cli('run', '--each', 'a.js', 'b.js', '--', 'Port {item}'), 'invalid_usage', /expanded/);
});

test.each([
  ['plain', 'a\nb c\n'],
  ['from Windows', '\ufeffa\r\n\r\n  b c \r\n'],
  ['with old Mac line ends', 'a\rb c'],
])('--each-line takes a file that is %s', async (_, text) => {
  const world = new StandInWorld();
  const { json } = await world.call(['run', '--each-line', '-', '--', 'Do <{item}>'], { input: text });
  expect([json.status, prompts(world, 'Do')]).toEqual(['completed', ['Do <a>', 'Do <b c>']]);
});

test('more than 10,000 tasks are refused, in each form', async () => {
  const world = new StandInWorld();
  const forms = [
    ['--each-line', world.write('items', lines(10_001)), '--', 'x'],
    ['--plan', world.write('a.yaml', `tasks:\n${'  - x\n'.repeat(3_000_000)}`)],
    ['--plan', world.write('a.jsonl', '{"prompt":"x"}\n'.repeat(10_001))],
    ['--plan', world.write('a.json', Array(10_001).fill('x'))],
  ];
  for (const form of forms) expectRefusal(await world.cli('run', ...form), 'limit_exceeded', /10,000/);
  expect(world.stateFiles()).toEqual({});
});

test('--max-parallel caps the group, and its reply is bounded with failures first', async () => {
  const world = new StandInWorld();
  const long = { answer: 'y'.repeat(9000) };
  world.script(
    'work',
    [{ answer: 'x'.repeat(9000) }],
    [{ until: 'third' }, long],
    [{ mark: 'third' }, { sleep: 150 }, long],
  );
  world.script('bad', [{ exit: 3 }]);
  const items = world.write('items', `${'work\n'.repeat(7)}bad\n`);
  const { code, json, stdout } = await world.cli('run', '--each-line', items, '--max-parallel', '2', '--', '{item}');
  expect([code, json.counts, json.tasks[0].item, world.peak()]).toEqual([1, { completed: 7, failed: 1 }, 'bad', 2]);
  expect(stdout.length).toBeLessThan(24_000);
  expect(json.action).toBe(`subagent-cli resume ${json.group_id}`);
  expect(await world.json('cleanup', json.group_id)).toEqual({ cleaned: 8 });
});

test('`wait --any --after` hands out each task of a large group once', async () => {
  const world = new StandInWorld();
  world.configure(`agents:\n  echo: { command: [${JSON.stringify(process.execPath)}, -p, "1"] }\n`);
  world.script('slow', [UP, HANG]);
  await world.plan(
    [
      { id: 'slow', prompt: 'slow' },
      { id: 'q', agent: 'echo', prompt: 'x', each_line: world.write('items', lines(70)) },
    ],
    '--bg',
    '--task-id',
    'g',
  );
  const seen = [];
  for (let after = []; seen.length < 70;) {
    const reply = await world.json('wait', 'g', '--any', ...after);
    seen.push(...reply.tasks.map(({ task_id }) => task_id));
    after = ['--after', reply.cursor];
  }
  expect(seen.toSorted()).toEqual(Array.from({ length: 70 }, (_, index) => `q.${index + 1}`).sort());
  expect((await world.json('cancel', 'g')).counts).toEqual({ completed: 70, cancelled: 1 });
});

test('an expired login in a group of 200 costs few attempts; `resume` finishes the rest', async () => {
  const world = new StandInWorld();
  world.script('job', LOGGED_OUT);
  const { code, json } = await world.cli(
    'run',
    '--each-line',
    world.write('items', lines(200)),
    '--task-id',
    'g',
    '--',
    'job {item}',
  );
  const tried = world.starts('job').length;
  expect(tried).toBeLessThanOrEqual(8);
  expect([code, json.counts, json.action]).toEqual([3, { failed: tried, held: 200 - tried }, 'subagent-cli resume g']);
  expect(json.tasks[0].cause).toBe('auth');
  expect(json.tasks[tried]).toMatchObject({ held_for: 'agent', detail: expect.stringContaining('auth') });
  world.script('job', [{ answer: 'ok' }]);
  expect((await world.follow(`${json.action} --wait`)).json.counts).toEqual({ completed: 200 });
  expect(world.starts('job')).toHaveLength(200 + tried);
});

test("after one agent's failure its queued tasks go to their fallback, and other agents go on", async () => {
  const world = new StandInWorld();
  world.script('job', LOGGED_OUT, [{ answer: 'ok' }]);
  const tasks = [
    { prompt: 'job', each_line: world.write('items', lines(5)), fallback: 'codex' },
    { id: 'held', prompt: 'x' },
    { id: 'other', prompt: 'x', agent: 'codex' },
  ];
  const { json } = await world.plan(tasks, '--max-parallel', '1');
  expect(json.counts).toEqual({ completed: 6, held: 1 });
  expect(world.starts('job').map(({ args }) => args[0])).toEqual(['-p', ...Array(5).fill('exec')]);
});

test('past --max-cost nothing new starts, until the cap is raised', async () => {
  const world = new StandInWorld();
  const plan = ['a', 'b', 'c', 'd'];
  const { code, json } = await world.plan(plan, '--max-cost', '0.001', '--max-parallel', '1', '--task-id', 'g');
  expect([code, json.counts, json.usage.cost_usd]).toEqual([1, { completed: 2, failed: 2 }, 0.0012]);
  expect(json.tasks[0]).toMatchObject({ error: 'quota_exhausted', cause: 'budget' });
  expect((await world.json('resume', 'g', '--wait')).counts).toEqual({ completed: 2, failed: 2 });
  expect((await world.json('resume', 'g', '--wait', '--max-cost', '1')).counts).toEqual({ completed: 4 });
  expectRefusal(await world.plan(plan, '--agent', 'codex', '--max-cost', '1'), 'unsupported', /no cost/);
  world.configure('agents:\n  codex: { price: { input: 1000, output: 0 } }\n');
  expect(
    (await world.plan(['e', 'f'], '--agent', 'codex', '--max-cost', '0.1', '--max-parallel', '1')).json.counts,
  ).toEqual({ completed: 1, failed: 1 });
});

test("--approval holds all until `approve`, which `resume` does not replace, and keeps the first caller's variables", async () => {
  const world = new StandInWorld();
  const plan = [
    { id: 'a', prompt: 'a' },
    { id: 'b', prompt: 'b', after: 'a' },
  ];
  const { code, json } = await world.plan(plan, '--approval', '--task-id', 'g', '--env', 'COLOUR=red');
  expect([code, json.counts, json.action]).toEqual([3, { held: 2 }, 'subagent-cli approve g']);
  expect((await world.json('resume', 'g', '--wait')).counts).toEqual({ held: 2 });
  expectRefusal(await world.call(['approve', 'g'], { env: { SUBAGENT_DEPTH: '1' } }), 'invalid_usage', /worker/);
  expect(world.starts('a')).toEqual([]);
  await world.cli('approve', 'g');
  expect((await world.json('wait', 'g')).counts).toEqual({ completed: 2 });
  expect(world.starts('b')[0].env.COLOUR).toBe('red');
  expectRefusal(await world.cli('approve', 'g'), 'invalid_usage', /Nothing/);
});

test('one task of a plan asks for approval once its inputs are there; a rejection skips what follows', async () => {
  const world = new StandInWorld();
  const plan = [
    { id: 'a', prompt: 'a' },
    { id: 'b', prompt: 'b', after: 'a', approval: true },
    { id: 'c', prompt: 'c', after: 'b' },
  ];
  expect(statuses((await world.plan(plan, '--task-id', 'g')).json)).toEqual({ a: 'completed', b: 'held', c: 'held' });
  await world.cli('approve', 'b', '--reject');
  expect(statuses(await world.json('wait', 'g'))).toEqual({ a: 'completed', b: 'cancelled', c: 'skipped' });
  expect((await world.json('resume', 'g', '--wait')).counts).toEqual({ completed: 1, held: 2 });
  expect((await world.json('approve', 'g', '--wait')).counts).toEqual({ completed: 3 });
});

test('a single run gets the next free slot while a group of 1,000 is queued', async () => {
  const world = new StandInWorld();
  world.configure('max_parallel: 1\n');
  world.script('big', [UP, { until: 'big-go' }, { answer: 'ok' }], [HANG]);
  await world.cli(
    'run',
    '--bg',
    '--task-id',
    'g',
    '--each-line',
    world.write('items', lines(1000)),
    '--',
    'big {item}',
  );
  await world.reached('up');
  expect((await world.json('run', '--bg', '--task-id', 'small', '--', 'small')).status).toBe('queued');
  const supervisors = () => Object.values(world.stateFiles()).filter((text) => text.includes('"ready":true'));
  await eventually(() => expect(supervisors()).toHaveLength(2));
  world.go('big');
  await eventually(() => expect(world.starts('big')).toHaveLength(2));
  expect((await world.outcome('small')).status).toBe('completed');
  expect((await world.json('cancel', 'g')).counts).toEqual({ completed: 1, cancelled: 999 });
  await eventually(() => expect(world.heldSlots()).toEqual([]));
});

test('each reset of a limit costs a group one attempt, and a login that has expired meanwhile holds it', async () => {
  const world = new StandInWorld();
  const limited = [
    { line: { type: 'rate_limit_event', rate_limit_info: { status: 'rejected', resetsAt: 1 } } },
    {
      line: {
        type: 'result',
        subtype: 'success',
        is_error: true,
        api_error_status: 429,
        result: "You've hit your limit",
      },
    },
  ];
  world.script('job', limited, limited, LOGGED_OUT);
  const { json } = await world.cli(
    'run',
    '--on-limit',
    'wait',
    '--each-line',
    world.write('items', lines(50)),
    '--',
    'job {item}',
  );
  expect(json.counts.held).toBeGreaterThanOrEqual(42);
  expect(world.starts('job').length).toBeLessThanOrEqual(10);
});

test("a task's own approval is asked for apart from the group's, and a rejection is whole when it returns", async () => {
  const world = new StandInWorld();
  const chain = Array.from({ length: 300 }, (_, index) => ({
    id: `t${index}`,
    prompt: 'x',
    after: index ? `t${index - 1}` : [],
    approval: index === 1,
  }));
  expect((await world.plan(chain, '--approval', '--bg', '--task-id', 'g')).json.counts).toEqual({ held: 300 });
  expect((await world.json('approve', 'g', '--wait')).counts).toEqual({ completed: 1, held: 299 });
  expect((await world.json('approve', 'g', '--reject')).counts).toEqual({ completed: 1, cancelled: 1, skipped: 298 });
});

test('`resume` of one task cannot change the variables of those that are still queued', async () => {
  const world = new StandInWorld();
  world.script('bad', [{ exit: 1 }]);
  await world.plan(
    [{ id: 'bad', prompt: 'bad' }, world.script('slow', [HANG]), 'late'],
    '--env',
    'KEY=first',
    '--max-parallel',
    '1',
    '--bg',
  );
  await world.outcome('bad');
  expectRefusal(await world.cli('resume', 'bad', '--env', 'KEY=second'), 'invalid_usage', /shares its --env/);
  expect((await world.cli('resume', 'bad', '--env', 'KEY=first')).code).toBe(0);
});

test('long items are cut in replies, and brackets in a glob are part of a name', async () => {
  const world = new StandInWorld();
  const { stdout } = await world.call(['run', '--each-line', '-', '--', 'Do {item}'], {
    input: `${'x'.repeat(50_000)}\ny`,
  });
  expect([stdout.length < 2000, prompts(world, 'Do')[0].length]).toEqual([true, 50_003]);
  expectRefusal(
    await world.call(['run', '--each-line', '-', '--', 'x'], { input: 'x'.repeat(100_001) }),
    'limit_exceeded',
    /100 kB/,
  );
  world.write('app/(shop)/a.ts', '');
  expect((await world.json('run', '--each', 'app/(shop)/*.ts', '--dry-run', '--', 'Do {item}')).tasks[0].prompt).toBe(
    'Do app/(shop)/a.ts',
  );
});
