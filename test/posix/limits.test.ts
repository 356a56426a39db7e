import { execFileSync } from 'node:child_process';
import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { serving } from '../support/server.js';
import { BUNDLE, expectRefusal, StandInWorld, World } from '../support/world.js';

/** What an idle Node counts already. Newer ones reserve half a gigabyte for code. */
function reservedKb() {
  if (process.platform !== 'linux') return 50_000;
  const status = execFileSync(process.execPath, ['-p', 'fs.readFileSync("/proc/self/status", "utf8")']);
  return Number(/VmData:\s+(\d+)/.exec(status)[1]);
}

/** Linux counts all that a process may write to, buffers included, and its children inherit the cap. */
const CAP = `ulimit -c 0; ulimit -d ${reservedKb() + 350_000};`;
const CAPPED = { via: ['sh', '-c', `${CAP} exec "$@"`, 'sh'] };
const ENDLESS = { via: ['sh', '-c', `${CAP} yes 2>/dev/null | "$@"`, 'sh'] };
const lines = (count, line) => Array.from({ length: count }, (_, index) => `${line(index)}\n`).join('');

test.runIf(process.platform === 'linux')('the cap holds', async () => {
  const { stderr } = await new World().spawn([...CAPPED.via, process.execPath, '-e', 'Buffer.alloc(5e8, 1)']).done;
  expect(stderr).toMatch(/allocation failed|failed to allocate/i);
});

test.each([
  ['--prompt-file', /10 MB/],
  ['--plan', /20 MB/],
  ['--each-line', /20 MB/],
])('%s refuses 5 GB and an endless pipe', async (flag, limit) => {
  const world = new StandInWorld();
  truncateSync(world.write('sparse', ''), 5 * 2 ** 30);
  const prompt = flag === '--each-line' ? ['--', 'x'] : [];
  expectRefusal(await world.call(['run', flag, 'sparse', ...prompt], CAPPED), 'limit_exceeded', limit);
  expectRefusal(await world.call(['run', flag, '-', ...prompt], ENDLESS), 'limit_exceeded', limit);
});

test.each([
  ['millions of tasks', () => `defaults:\n  arg:\n    - x\n"tasks":\n${'- a\n'.repeat(4e6)}`, /line 5: .*10,000/],
  ['millions of tasks in brackets', () => `tasks: [${'a,'.repeat(9e6)}]`, /10,000/],
  ['one task too many', () => `- "${'word '.repeat(350)}"\n`.repeat(10_001), /10,000/],
  ['a million tasks in JSON', () => JSON.stringify(Array(1e6).fill({ prompt: 'a' })), /10,000/],
  ['a million JSON lines', () => '{"prompt":"a"}\n'.repeat(1e6), /10,000/],
  ['millions of lines in one prompt', () => `- |\n  a${'\n'.repeat(19e6)}  b`, /too many lines/],
  ['aliases of aliases', () => `- &a0 x\n${lines(20, (n) => `- &a${n + 1} [${`*a${n},`.repeat(9)}]`)}`, /aliases/],
  ['many aliases of a large prompt', () => `- &a ${'x'.repeat(1e6)}\n${'- *a\n'.repeat(9000)}`, /aliases/],
  ['millions of lines from Windows', () => '- a\r\n'.repeat(3.9e6), /10,000/],
  ['millions of values in JSON', () => `[{"prompt":"a","arg":[${'{},'.repeat(6e6)}1]}]`, /10,000/],
  ['endless nesting in JSON', () => '['.repeat(9e6) + ']'.repeat(9e6), /nested/],
  [
    'a large variable for each task',
    () => `env: {A: ${'x'.repeat(9e4)}}\ntasks:\n${lines(2000, (n) => `- {prompt: a, env: {B: ${n}}}`)}`,
    /100 kB/,
  ],
  ['endless nesting', () => '- '.repeat(1e6), /nested/],
])('a plan of %s is refused', async (_, textOf, limit) => {
  const world = new StandInWorld();
  expectRefusal(await world.call(['run', '--plan', world.write('plan', textOf())], CAPPED), 'limit_exceeded', limit);
});

test('a plan of 18 MB in double quotes fits under the cap', async () => {
  const world = new StandInWorld();
  const plan = world.write('plan', `- "a\\tb\n  ${'c '.repeat(40)}"\n${`- "${'word '.repeat(1.8e6)}"\n`.repeat(2)}`);
  const { count, tasks } = (await world.call(['run', '--dry-run', '--plan', plan], CAPPED)).json;
  expect([count, tasks[0].prompt, tasks[2].prompt]).toEqual([
    3,
    expect.stringMatching(/^a\sb c c/),
    expect.stringMatching(/^word word/),
  ]);
});

test('a group may have 10,000 tasks, and no more', async () => {
  const world = new StandInWorld();
  const plan = world.write('../plan', `${'- a\n'.repeat(10_000)}# The end\n`);
  expect((await world.call(['run', '--dry-run', '--plan', plan], CAPPED)).json.count).toBe(10_000);
  world.write('../lines', 'a\n'.repeat(9e6));
  await world.output(['sh', '-c', 'seq 10001 | xargs touch']);
  for (const spread of [
    ['--each-line', '../lines'],
    ['--each', '*'],
  ])
    expectRefusal(await world.call(['run', ...spread, '--', 'x'], CAPPED), 'limit_exceeded', /10,000/);
});

test('a large prompt file counts once, however many tasks name it, and different ones add up', async () => {
  const world = new StandInWorld();
  const dryRun = (count, fileOf) =>
    world.call(
      [
        'run',
        '--dry-run',
        '--plan',
        world.write(
          'plan',
          lines(count, (n) => `- prompt_file: ${fileOf(n)}`),
        ),
      ],
      CAPPED,
    );
  world.write('large', 'x'.repeat(9e6));
  expect((await dryRun(2000, () => 'large')).json.count).toBe(2000);
  expectRefusal(await dryRun(20, (n) => `${'./'.repeat(n)}large`), 'limit_exceeded', /120 MB/);
});

test('a program cannot pass a larger prompt, and a worker two deep none', async () => {
  const world = new StandInWorld();
  const script = `require(process.argv[1]).run({ prompt: 'x'.repeat(1e8) }).catch(({ detail }) => console.log(detail))`;
  expect(await world.output([...CAPPED.via, process.execPath, '-e', script, BUNDLE])).toMatch('10 MB');
  const deep = { ...CAPPED, env: { SUBAGENT_DEPTH: '2' } };
  expectRefusal(await world.call(['run', '--', 'x'], deep), 'limit_exceeded', /2 deep/);
});

test('the server refuses a large prompt and an endless body, and goes on', async () => {
  const { api, url, token } = await serving(new StandInWorld(), ['--port', '0'], CAPPED);
  expect((await api('POST /api/tasks', { prompt: 'x'.repeat(11 * 2 ** 20) })).json.detail).toMatch('10 MB');
  const body = new ReadableStream({ pull: (stream) => stream.enqueue(new Uint8Array(65_536)) });
  const headers = { authorization: `Bearer ${token}` };
  expect((await fetch(`${url}/api/tasks`, { method: 'POST', headers, body, duplex: 'half' })).status).toBe(413);
  expect((await api('/api/health')).status).toBe(200);
});

test('a line of 500 MB is skipped, and a log of 5 GB ends its task', async () => {
  const outcomeWith = async (size) => {
    const world = new StandInWorld();
    world.script('t', [{ mark: 'up' }, { until: 't-go' }, { line: {} }, { answer: 'Done' }]);
    await world.call(['run', '--bg', '--task-id', 't', '--', 't'], CAPPED);
    await world.reached('up');
    const log = Object.keys(world.stateFiles()).find((name) => name.endsWith('stdout'));
    truncateSync(join(world.home, log), size);
    world.go('t');
    return (await world.call(['wait', 't'], CAPPED)).json.tasks[0];
  };
  expect(await outcomeWith(5e8)).toMatchObject({ result: 'Done', warnings: [expect.stringMatching('past 64 MB')] });
  expect(await outcomeWith(5 * 2 ** 30)).toMatchObject({ cause: 'output_limit' });
});

test('a prompt that its item would take past 10 MB is refused', async () => {
  const world = new StandInWorld();
  const [list, prompt] = [world.write('list', 'x'.repeat(90_000)), world.write('prompt', '{item}'.repeat(1_000_000))];
  const refused = await world.call(['run', '--each-line', list, '--prompt-file', prompt], CAPPED);
  expectRefusal(refused, 'limit_exceeded', /10 MB/);
});
