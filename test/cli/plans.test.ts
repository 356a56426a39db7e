import { expect, test } from 'vitest';
import { expectRefusal, HANG, StandInWorld, statuses, UP } from '../support/world.js';

test('a task waits for its inputs and quotes their answers, once', async () => {
  const world = new StandInWorld();
  world.script('api', [{ sleep: 200 }, { answer: 'Use {result:ui} and {item} $1' }]);
  const { code, json } = await world.plan({
    defaults: { agent: 'codex' },
    tasks: [
      { id: 'qa', after: ['api'], agent: 'claude', prompt: 'qa <{result:api}> <{result:ui}> {item} {x}' },
      { id: 'api', prompt: 'api' },
      { id: 'ui', prompt: 'ui {item}', each_line: world.write('pages', 'one\ntwo') },
    ],
  });
  expect([code, json.tasks.map(({ task_id, agent }) => `${task_id} ${agent}`)]).toEqual([
    0,
    ['api codex', 'ui.1 codex', 'ui.2 codex', 'qa claude'],
  ]);
  expect(world.starts('qa')[0].prompt).toBe(
    'qa <Use {result:ui} and {item} $1> <## one\nHello\n\n## two\nHello> {item} {x}',
  );
  expect((await world.json('result', 'ui.2')).item).toBe('two');
});

test('what comes after a failure is skipped, and `resume` repeats nothing that completed', async () => {
  const world = new StandInWorld();
  world.script('b', [{ exit: 1 }], [{ answer: 'ok' }]);
  const tasks = [['a'], ['b', 'a'], ['c', 'b'], ['d', 'c']].map(([id, ...after]) => ({ id, prompt: id, after }));
  const { code, json } = await world.plan(tasks);
  expect([code, statuses(json)]).toEqual([1, { a: 'completed', b: 'failed', c: 'skipped', d: 'skipped' }]);
  expect(await world.cli('result', 'c')).toMatchObject({
    code: 1,
    json: { detail: expect.stringContaining('after b'), action: json.action },
  });
  expect((await world.follow(`${json.action} --wait`)).json.counts).toEqual({ completed: 4 });
  expect(['a', 'b', 'c', 'd'].map((name) => world.starts(name).length)).toEqual([1, 2, 1, 1]);
});

test('a repeated plan is the same group, a changed one is refused, and a cancel reaches all', async () => {
  const world = new StandInWorld();
  const tasks = [
    { id: 'a', prompt: world.script('a', [UP, HANG]) },
    { id: 'b', prompt: 'b', after: 'a' },
    { id: 'c', prompt: 'c', after: 'b' },
  ];
  const { group_id } = (await world.plan(tasks, '--bg')).json;
  expect((await world.plan(tasks, '--bg')).json.group_id).toBe(group_id);
  expectRefusal(
    await world.plan([
      { id: 'new', prompt: 'x' },
      { id: 'b', prompt: 'x' },
    ]),
    'task_exists',
    /b is not finished/,
  );
  expectRefusal(await world.cli('status', 'new'), 'task_not_found', /new/);
  expect((await world.json('cancel', group_id)).counts).toEqual({ cancelled: 3 });
});

test("each task gets its own `env`, and a `resume` of one keeps the others' profile", async () => {
  const world = new StandInWorld();
  world.configure('agents:\n  far: { extends: claude, env: { WHERE: far } }\n');
  world.script('bad', [{ exit: 1 }], [{ answer: 'ok' }]);
  world.script('gate', [UP, { until: 'gate-go' }, { answer: 'ok' }]);
  const tasks = [
    { id: 'bad', prompt: 'bad', env: { N: 'secret-value-1' } },
    { id: 'gate', prompt: 'gate', env: ['N=2'] },
    { id: 'late', prompt: 'late', agent: 'far', after: 'gate' },
  ];
  await world.plan(tasks, '--bg', '--task-id', 'g');
  await Promise.all([world.outcome('bad'), world.reached('up')]);
  await world.cli('resume', 'bad', '--env', 'N=3');
  world.go('gate');
  expect((await world.json('wait', 'g')).counts).toEqual({ completed: 3 });
  const seen = (name) => world.starts(name).map(({ env }) => [env.N, env.WHERE].join());
  expect(['bad', 'gate', 'late'].map(seen)).toEqual([['secret-value-1,', '3,'], ['2,'], [',far']]);
  expect(JSON.stringify(world.stateFiles())).not.toContain('secret-value-1');
});

const YAML =
  'defaults:\n  agent: codex\ntasks:\n  - id: 1\n    prompt: |\n      one\n      two\n\n  - { id: b, after: [1], prompt: é }\n';
const TASKS = [
  { id: 1, agent: 'codex', prompt: 'one\ntwo\n' },
  { task_id: 'b', agent: ['codex'], after: 1, prompt: 'é' },
];
const fromWindows = (text) => `\ufeff\r\n${text.replaceAll('\n', '\r\n')}\r\n`;

test.each(
  Object.entries({
    YAML,
    JSON: JSON.stringify({ tasks: TASKS }, null, '\t'),
    list: JSON.stringify(TASKS),
    lines: TASKS.map((task) => JSON.stringify(task)).join('\n'),
  }),
)('a plan as %s is the same from Windows, and --dry-run shows its graph', async (_, text) => {
  const world = new StandInWorld().repository();
  const [clean, saved] = await Promise.all(
    [text, fromWindows(text)].map((input) => world.call(['run', '--plan', '-', '--dry-run'], { input })),
  );
  expect(saved.json).toEqual(clean.json);
  expect(clean.json).toMatchObject({
    count: 2,
    tasks: [
      { task_id: '1', agent: 'codex', worktree: true },
      { task_id: 'b', after: ['1'], command: expect.any(Array) },
    ],
  });
  expect([world.stateFiles(), world.git('for-each-ref', 'refs/subagent-*')]).toEqual([{}, '']);
});

test.each([
  [
    '- { id: a, prompt: x, after: b }\n- { id: b, prompt: x, after: [a] }',
    /line 2: task b: there is a cycle: a waits for b waits for a/,
  ],
  ['- { id: a, prompt: "{result:a}" }', /line 1: task a: there is a cycle/],
  ['- x\n- id: a\n  prompt: x\n  max-turns: 3', /line 4: task a: max-turns is not a key here; did you mean max_turns/],
  ['- x\n- prompt: x\n  agent: nobody', /line 3: task 2: There is no agent named "nobody"/],
  ['defaults:\n  model: m\n  agent: nobody\ntasks: [x]', /line 3: task 1: There is no agent/],
  ['- { id: a, prompt: x }\n- prompt: x\n  after: [A]', /line 3: task 2: it waits for A.*did you mean a/],
  ['- x\n- "{result:none}"', /line 2: task 2: it waits for none/],
  ['- { id: a, prompt: x }\n- { id: a, prompt: y }', /line 2: task a: an earlier task has this id/],
  ['- x\n- prompt: x\n  each: "*.none"', /line 3: task 2: --each \*\.none matches no file/],
  ['- x\n- prompt: x\n  worktree: true', /line 3: task 2: --worktree needs git/],
  ['- x\n- prompt: x\n  review: codex', /line 3: task 2: --review needs a diff/],
  ['- x\n- { id: a }', /line 2: task a: it has no prompt/],
  ['- { id: a b, prompt: x }', /line 1: task 1: id takes/],
  ['- prompt: x\n  apply: true', /line 2: task 1: apply is for the whole group/],
  ['- prompt: x\n  timeout: soon', /line 2: task 1: timeout takes a duration/],
  ['task:\n  - x', /line 1: tasks takes a list/],
  ['', /the plan is empty/],
  ['- x\n- [', /line 2: /],
  ['- x # a comment\n- prompt: Fix issue #12 now', /line 2: YAML would drop the #/],
  ['- x\n---\n- y', /line 2: a second document/],
  ['- prompt: x\n  env: { A: { b: 1 } }', /line 2: task 1: env takes/],
  [`- prompt: x\n  env: { A: "\${UNSET_KEY}" }`, /line 2: task 1: env.A needs the variable UNSET_KEY/],
  [`tasks: [x]\nenv: { A: "\${B:-c}" }`, /line 2: env.A has a/],
  ['// Exported\n{"prompt":"x"}', /line 1: \/\/ starts no comment/],
  ['- prompt: x\n  verify: a\n  verify: b', /line 3: verify is there twice/],
  ['{"prompt":x"}\n{"prompt":"y"}', /line 1: this line is not JSON/],
  ['\n```yaml\n- x\n```', /line 2: .*Markdown fence/],
  ['{"prompt":"x"}\n\n{"prompt":', /line 3: this line is not JSON/],
  ['[\n{"prompt":"x"},\n{"prompt":"x",\n"nope":1}]', /line 4: task 2: nope is not a key/],
])('the plan %j starts nothing, and the error names the place', async (text, detail) => {
  const world = new StandInWorld();
  expectRefusal(await world.cli('run', '--plan', world.write('plan.yaml', text)), 'invalid_plan', detail);
  expect(world.stateFiles()).toEqual({});
});

test('a plan cannot widen the access that was typed', async () => {
  const world = new StandInWorld();
  expectRefusal(await world.plan([{ prompt: 'x', access: 'edit' }], '--read-only'), 'invalid_plan', /--access read/);
  expectRefusal(await world.plan([{ prompt: 'x', bypass: true }], '--access', 'edit'), 'invalid_plan', /--access edit/);
  expect(
    (await world.plan({ defaults: { access: 'full' }, tasks: ['x'] }, '--read-only', '--dry-run')).json.tasks[0].access,
  ).toBe('read');
});

test('a key with no value keeps the default, so a gate is dropped only on purpose', async () => {
  const world = new StandInWorld().repository();
  const input =
    'defaults: { review: codex }\ntasks:\n- { prompt: a, verify:, review: }\n- { prompt: b, review: false }';
  const { json } = await world.call(['run', '--plan', '-', '--verify', 'make', '--dry-run'], { input });
  expect(json.tasks.map(({ verify, review }) => [verify, review])).toEqual([
    ['make', 'codex'],
    ['make', undefined],
  ]);
});
