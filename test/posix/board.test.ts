import { existsSync, lstatSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BoardWorld } from '../support/board-world.js';
import { serving } from '../support/server.js';
import { eventually, expectRefusal, LOGGED_OUT, StandInWorld, UP, writes } from '../support/world.js';

const FAULTS = join(import.meta.dirname, '../support/faults.cjs');

test('a round takes items in order, up to its cap and one writer at a time, and the next has a memory', async () => {
  const world = new BoardWorld(
    { max_per_round: 2, prompt: '{item}\nBe brief' },
    { '2.md': 'good', '10.MD': 'bad', '11.md': 'hi {item}', 'a.txt': 'x', '.a.md': 'x', '~$a.md': 'x', 'new.md': '' },
  );
  symlinkSync(world.write('secret', 'hi'), join(world.cwd, 'tasks/todo/link.md'));
  world.script('good', [{ sleep: 200 }, { answer: 'It is done' }]);
  world.script('bad', [{ exit: 1 }]);
  const { code, json } = await world.once();
  expect([code, json.counts, world.peak()]).toEqual([1, { completed: 1, failed: 1 }, 1]);
  expect(world.columns()).toEqual({
    todo: ['.a.md', '11.md', 'a.txt', 'link.md', 'new.md', '~$a.md'],
    done: ['2.md'],
    blocked: ['10.MD'],
  });
  expect(world.read('tasks/done/2.md')).toMatch(/^good\n\n<!--.*-->\n## dev: completed\n\nIt is done\n$/);
  expect(world.read('tasks/blocked/10.MD')).toMatch(/## dev: failed \(\w+\)\n.*subagent-cli resume dev-/s);
  world.write('tasks/todo/2.md', 'good again');
  expect((await world.once()).code).toBe(0);
  expect(world.starts('hi')[0].prompt).toMatch(
    /^hi \{item\}\nBe brief\n\nYour last runs.*"10.MD","status":"failed".*It is done/s,
  );
  expect(world.columns().done).toEqual(['11.md', expect.stringMatching(/^2-\w{8}\.md$/), '2.md']);
  expect([(await world.once()).json.counts, (await world.json('wait')).tasks]).toEqual([{}, []]);
});

test('an item chooses a model and no more, however it was saved', async () => {
  const head = '\ufeff---\r\nModel: small\r\naccess: full\r\nverify: touch pwned\r\ntags: [a]\r\n---\r\n';
  const world = new BoardWorld(
    {},
    {
      'a.md': `${head}hi\r\nthere\r\n`,
      'b.md': '---\nmodel: --bypass\n---\nno',
      'c.md': Buffer.from('\ufeffno', 'utf16le'),
      'd.md': '---\naccess: read\n---\nreads',
      'f.md': '---\ndry-run: true\n---\nno',
      'g.md': '# Title\n---\napproval: true\n---\nno',
      'e.md': '---\nmodel: [\n---\nno',
    },
  );
  await world.once();
  const [{ args, env, prompt }] = world.starts('hi');
  expect([args.join(' '), env.SUBAGENT_ACCESS, prompt]).toEqual([
    expect.stringMatching(/--model.small/),
    'edit',
    'hi\nthere',
  ]);
  expect([world.read('pwned'), world.starts('no'), world.starts('reads')[0].env.SUBAGENT_ACCESS]).toEqual([
    undefined,
    [],
    'read',
  ]);
  expect(world.read('tasks/done/a.md')).toMatch(/^[^\n]*(\r\n[^\n]*)+cannot set them: access, verify\r\n$/);
  expect(world.columns().blocked).toEqual(['b.md', 'c.md', 'c.md.why.txt', 'e.md', 'f.md', 'g.md']);
  expect(world.read('tasks/blocked/c.md.why.txt')).toMatch('not UTF-8');
});

test('a failed login blocks an item, and a later round resumes its task', async () => {
  const world = new BoardWorld({ every: 0.2 }, { 'a.md': 'job' });
  world.script('job', LOGGED_OUT, LOGGED_OUT, [{ answer: 'Done' }]);
  expect([(await world.once()).json.tasks[0].cause, world.columns()]).toEqual(['auth', { blocked: ['a.md'] }]);
  await world.once();
  await serving(world);
  await eventually(() => expect(world.columns()).toEqual({ done: ['a.md'] }));
  expect(world.read('tasks/done/a.md').match(/## .*/g)).toEqual(['## dev: failed (auth)', '## dev: completed']);
  expect([world.starts('job').length, (await world.json('status')).length]).toEqual([3, 1]);
});

test('an entry that cannot run blocks one item and keeps the rest; one that is moved back starts anew', async () => {
  const world = new BoardWorld({ agent: 'nobody' }, { 'a.md': 'hi', 'b.md': 'hi' });
  expect((await world.once()).json.tasks).toMatchObject([{ item: 'a.md', error: 'agent_not_found' }]);
  expect(world.columns()).toEqual({ todo: ['b.md'], blocked: ['a.md'] });
  world.configure({ board: { renamed: { source: { folder: 'tasks' } } } });
  renameSync(join(world.cwd, 'tasks/blocked/a.md'), join(world.cwd, 'tasks/todo/a.md'));
  expect([(await world.once()).json.counts, world.columns()]).toEqual([{ completed: 2 }, { done: ['a.md', 'b.md'] }]);
});

test('an approval holds an item across servers, and a rejection blocks it', async () => {
  const world = new BoardWorld({ approval: true, apply: true }, { 'a.md': 'edit', 'b.md': 'hi' }).repository();
  world.script('edit', writes({ made: 'x' }));
  const { code, json } = await world.once();
  expect([code, world.columns()]).toEqual([3, { 'in-progress': ['a.md', 'b.md'] }]);
  await world.follow(json.tasks[0].action);
  await world.follow(`${json.tasks[1].action} --reject`);
  await world.once();
  expect([world.columns(), world.read('made')]).toEqual([{ done: ['a.md'], blocked: ['b.md'] }, 'x']);
});

test('two servers do each item once, and one that is stopped leaves its task running', async () => {
  const names = Array.from({ length: 6 }, (_, index) => `job${index}`);
  const world = new BoardWorld({ every: 0.1, access: 'read' });
  const servers = [await serving(world), await serving(world)];
  for (const name of names)
    world.write(`tasks/todo/${name}.md`, world.script(name, [UP, { until: 'all-go' }, { answer: name }]));
  await eventually(() => expect(names.flatMap((name) => world.starts(name))).toHaveLength(6));
  await Promise.all([servers[0].stop(), servers[1].stop('SIGKILL')]);
  world.go('all');
  expect((await world.once()).json.counts).toEqual({ completed: 6 });
  expect(
    names.map((name) => [world.starts(name).length, world.read(`tasks/done/${name}.md`).match(/##/g).length]),
  ).toEqual(names.map(() => [1, 1]));
});

test('a server that is killed at any step does the item once', { timeout: 900_000 }, async () => {
  for (let step = 1; ; step += Number(process.env.STRIDE ?? 7)) {
    const world = new BoardWorld({ next: 'later' }, { 'a.md': 'hi' });
    const FAULT_NOTE = world.path('fault');
    const env = {
      NODE_OPTIONS: `--require "${FAULTS}"`,
      FAULT_IN: 'serve',
      FAULT_KIND: 'kill',
      FAULT_NOTE,
      FAULT_STEP: String(step),
    };
    await world.start(['serve', '--once'], { env }).done;
    expect((await world.once()).code, `step ${step}`).toBe(0);
    expect(
      [world.columns(), world.starts('hi').length, world.read('later/todo/a.md').match(/##.*/g)],
      `step ${step}`,
    ).toEqual([{}, 1, ['## dev: completed']]);
    if (lstatSync(FAULT_NOTE, { throwIfNoEntry: false })) continue;
    expect(step).toBeGreaterThan(40);
    break;
  }
});

test('with no source it runs on schedule, never beside itself, and not while paused', async () => {
  const world = new StandInWorld();
  const [tick, off] = [
    { prompt: 'tick', cron: '* * * * * *', memory: 1 },
    { prompt: 'off', every: 0.1, paused: true },
  ];
  world.configure({ board: { tick, off, yearly: { prompt: 'yearly', cron: '0 0 29 2 *' } } });
  world.script('tick', [{ sleep: 1200 }, { answer: 'One' }], [{ answer: 'Two' }]);
  const { stop } = await serving(world);
  await eventually(() => expect(world.starts('tick').length).toBeGreaterThan(2));
  await stop();
  expect(world.starts('tick')[2].prompt).toMatch(/^tick\n\n.*\n.*"said":"Two"\}$/);
  expect([world.peak(), world.starts('off'), world.starts('yearly')]).toEqual([1, [], []]);
});

test.each([
  ['{ every: 1m }', /line 2: board.dev needs a `source` or a `prompt`/],
  ['{ prompt: x, every: 1m, cron: "* * * * *" }', /both/],
  ['{ prompt: x, cron: daily }', /line 2: board.dev/],
  ['{ source: { github: a/b } }', /`github` and `label`/],
  ['{ source: { folder: t }, next: dev }', /never end/],
  ['{ source: { github: a/b, label: x }, next: X }', /never end/],
  [`{ source: { github: a/b, label: x }, next: ${'y'.repeat(51)} }`, /up to 50 characters/],
  ['{ source: { github: a/b, label: Needs-Human } }', /never end/],
])('the entry %s is refused', async (entry, detail) => {
  const world = new StandInWorld();
  world.configure(`board:\n  dev: ${entry}\n`);
  expectRefusal(await world.cli('serve', '--once'), 'invalid_config', detail);
  expect(existsSync(join(world.cwd, 't'))).toBe(false);
});
