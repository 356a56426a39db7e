import { expect, test } from 'vitest';
import { eventually, expectRefusal, StandInWorld } from '../support/world.js';

const apiError = (api_error_status, result = 'No') => ({
  line: { type: 'result', is_error: true, api_error_status, result },
  exit: 1,
});
const limitUntil = (time) => [
  { line: { type: 'rate_limit_event', rate_limit_info: { status: 'rejected', resetsAt: time / 1000 } } },
  apiError(429),
];

test('a fallback gets the workspace, the prompt and a note, but not the session or the model', async () => {
  const world = new StandInWorld().repository();
  world.script(
    't',
    [{ write: ['a', 'x'] }, { say: 'Half' }, apiError(402)],
    [{ write: ['b', 'x'] }, { answer: 'Done' }],
  );
  const { json } = await world.cli('claude', 'run', '-m', 'opus', '--fallback', 'codex', '--', 't');
  expect(json).toMatchObject({
    status: 'completed',
    agent: 'codex',
    changed_files: ['a', 'b'],
    attempts: [
      { agent: 'claude', status: 'failed', cause: 'billing' },
      { agent: 'codex', status: 'completed' },
    ],
  });
  const { args, prompt } = world.starts('t')[1];
  expect([args.includes('resume'), args.includes('opus'), args.includes('workspace-write')]).toEqual([
    false,
    false,
    true,
  ]);
  expect(prompt).toMatch(/^t\n\n.*interrupted.*\["a"\].*"Half"/s);
  const rows = (await world.json('usage', '--by', 'agent')).rows;
  expect(rows).toMatchObject([
    { agent: 'claude', counts: { failed: 1 } },
    { agent: 'codex', counts: { completed: 1 } },
  ]);
});

test("the task's own failure does not fall back; when all have failed, resume starts with the first", async () => {
  const world = new StandInWorld();
  expect((await world.run('own', [apiError(404)], '--fallback', 'codex')).json).toMatchObject({
    agent: 'claude',
    cause: 'model',
  });
  const refused = [{ line: { type: 'turn.failed', error: { message: 'unexpected status 401' } } }];
  const prompt = world.script('t', [apiError(500)], refused, [{ answer: 'Done' }]);
  expect(await world.json('run', '--task-id', 't', '--fallback', 'codex', '--', prompt)).toMatchObject({
    agent: 'codex',
    cause: 'auth',
  });
  expect(await world.json('resume', 't', '--wait')).toMatchObject({ agent: 'claude', result: 'Done' });
});

test('--on-limit wait frees its slot, and continues the session at the reset', async () => {
  const world = new StandInWorld();
  world.configure('max_parallel: 1');
  const reset = Math.ceil(Date.now() / 1000) * 1000 + 6000;
  world.script('t', [{ say: 'Half' }, ...limitUntil(reset)], [{ answer: 'Done' }]);
  await world.cli('run', '--bg', '--task-id', 't', '--on-limit', 'wait', '--timeout', '5s', '--', 't');
  await eventually(async () =>
    expect(await world.json('status', 't')).toMatchObject({
      status: 'held',
      held_for: 'limit_reset',
      reset_at: expect.any(String),
    }),
  );
  expect((await world.json('run', '--', 'hi')).status).toBe('completed');
  expect((await world.outcome('t')).result).toBe('Done');
  expect(Date.now()).toBeGreaterThanOrEqual(reset);
  expect(world.starts('t')[1].args).toContain('--resume');
});

test('a wait for a limit can be cancelled or cut short, and spent credit is not waited for', async () => {
  const world = new StandInWorld();
  for (const name of ['a', 'b']) {
    await world.cli(
      'run',
      '--bg',
      '--task-id',
      name,
      '--on-limit',
      'wait',
      '--',
      world.script(name, limitUntil(Date.now() + 3_600_000), [{ answer: 'Done' }]),
    );
  }
  await eventually(async () =>
    expect((await world.json('wait', 'a', 'b', '--timeout', '0')).counts).toEqual({ held: 2 }),
  );
  expect((await world.json('cancel', 'a')).status).toBe('cancelled');
  expect((await world.json('resume', 'b', '--wait')).result).toBe('Done');
  expect((await world.run('c', [apiError(402)], '--on-limit', 'wait')).json.cause).toBe('billing');
});

const SCHEMA = {
  type: 'object',
  required: ['n'],
  properties: { n: { $ref: '#/$defs/n' } },
  $defs: { n: { type: 'integer' } },
};

test.each(['{"n":1}', 'Here it is:\n```json\n{"n": 1}\n```\nSee {above}.', 'It is:\n{\n "n": 1\n}'])(
  '--schema reads the answer %j',
  async (answer) => {
    const world = new StandInWorld();
    const schema = world.write('schema.json', `\uFEFF${JSON.stringify(SCHEMA)}\r\n`);
    expect((await world.run('t', [{ answer }], '--agent', 'codex', '--schema', schema)).json).toMatchObject({
      status: 'completed',
      structured: { n: 1 },
    });
    expect(world.starts('t')[0].prompt).toContain(JSON.stringify(SCHEMA));
  },
);

test('--schema gives one turn for repair, in the same session', async () => {
  const world = new StandInWorld();
  const schema = world.write('schema.json', SCHEMA);
  const repaired = await world.json(
    'run',
    '--schema',
    schema,
    '--',
    world.script('t', [{ answer: '{"n":"one"}' }], [{ answer: '{"n":1}' }]),
  );
  expect(repaired.structured).toEqual({ n: 1 });
  expect(world.starts('t')[1]).toMatchObject({
    prompt: expect.stringMatching(/#\/n: .*integer/),
    args: expect.arrayContaining(['--resume']),
  });
  const { code, json } = await world.run('never', [{ answer: 'No. It would be {"n":1}' }], '--schema', schema);
  expect([code, json.error, json.cause, json.structured, world.starts('never').length]).toEqual([
    1,
    'check_failed',
    'schema',
    undefined,
    2,
  ]);
});

test.each([
  ['{"type":', /not JSON/],
  ['[]', /not a valid JSON Schema/],
  ['{"properties":{"a":{"type":"text"}}}', /properties\/a\/type/],
  ['{"$ref":"other.json"}', /leads nowhere/],
])('the schema %s is refused', async (text, detail) => {
  const world = new StandInWorld();
  expectRefusal(
    await world.cli('run', '--schema', world.write('schema.json', text), '--', 'hi'),
    'invalid_usage',
    detail,
  );
});

test('a CLI with no turn cap gets ours', async () => {
  const world = new StandInWorld();
  const calls = (count) => [...Array(count).fill({ shell: 'echo' }), { answer: 'Done' }];
  expect((await world.run('within', calls(2), '--agent', 'codex', '--max-turns', '2')).json.status).toBe('completed');
  expect((await world.run('past', calls(3), '--agent', 'codex', '--max-turns', '2')).json.cause).toBe('max_turns');
});

test('a fallback that is set up for reading stays so', async () => {
  const world = new StandInWorld();
  world.configure('agents:\n  reader: { extends: codex, access: read }');
  const accessOf = async (...args) =>
    (await world.json('run', '--fallback', 'reader', ...args, '--dry-run', '--', 'hi')).fallback[0].access;
  expect([await accessOf(), await accessOf('--access', 'edit')]).toEqual(['read', 'edit']);
});

test("when the fallback fails too, the first agent's limit is waited for", async () => {
  const world = new StandInWorld();
  const refused = [{ line: { type: 'turn.failed', error: { message: 'unexpected status 401' } } }];
  const prompt = world.script('t', limitUntil(Date.now() + 2000), refused, [{ answer: 'Done' }]);
  expect(await world.json('run', '--on-limit', 'wait', '--fallback', 'codex', '--', prompt)).toMatchObject({
    agent: 'claude',
    result: 'Done',
  });
});
