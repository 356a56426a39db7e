import { expect, test } from 'vitest';
import { expectRefusal, StandInWorld } from '../support/world.js';

const LIMIT = {
  line: { type: 'result', is_error: true, api_error_status: 429, result: "You've hit your 5-hour limit" },
  exit: 1,
};

test.each(['claude', 'codex'])(
  'cancel keeps the partial work of %s, and resume continues its session',
  async (agent) => {
    const world = new StandInWorld().repository();
    await world.begin('t', [{ write: ['a.txt', 'x'] }, { say: 'Half' }], [], '--agent', agent, '-m', 'small');
    expect(await world.cli('cancel', 't')).toMatchObject({
      code: 0,
      json: { status: 'cancelled', result: 'Half', changed_files: ['a.txt'] },
    });
    expect((await world.cli('result', 't')).code).toBe(1);
    expect(await world.cli('resume', 't')).toMatchObject({ code: 0, json: { task_id: 't' } });
    expect(await world.outcome('t')).toMatchObject({
      status: 'completed',
      result: 'resumed',
      changed_files: ['a.txt'],
      attempts: [
        { agent, status: 'cancelled' },
        { agent, status: 'completed' },
      ],
    });
    const second = world.starts('t')[1];
    expect(second.args.join(' ')).toMatch(/--model small (--)?resume t/);
    expect(second.prompt).toMatch(/^Your last turn ended/);
  },
);

test('a limit ends five tasks, and each can be resumed', async () => {
  const world = new StandInWorld();
  const names = ['a', 'b', 'c', 'd', 'e'];
  await Promise.all(
    names.map((name) => world.cli('run', '--task-id', name, '--', world.script(name, [LIMIT], [{ answer: name }]))),
  );
  expect((await world.json('result', 'a')).cause).toBe('usage_limit');
  const { code, json } = await world.cli('resume', ...names, '--wait');
  expect([code, json.tasks.map(({ result }) => result)]).toEqual([0, names]);
  // The model never answered, so its session may not hold the prompt.
  expect(world.starts('a')[1]).toMatchObject({
    prompt: expect.stringMatching(/^a\n\nAn earlier run/),
    args: expect.arrayContaining(['--resume', 'a']),
  });
});

test('a completed or running task is never repeated, and five resumes at once start one attempt', async () => {
  const world = new StandInWorld();
  await world.run('done', [{ answer: 'Once' }]);
  await world.begin('busy');
  await world.cli(
    'run',
    '--task-id',
    'bad',
    '--',
    world.script('bad', [LIMIT], [{ until: 'bad-go' }, { answer: 'Twice' }]),
  );
  await Promise.all(Array.from({ length: 5 }, () => world.cli('resume', 'done', 'busy', 'bad')));
  world.go('busy');
  world.go('bad');
  expect((await world.json('wait', 'done', 'busy', 'bad')).counts).toEqual({ completed: 3 });
  expect(['done', 'busy', 'bad'].map((name) => world.starts(name).length)).toEqual([1, 1, 2]);
});

test.each([
  ['claude', { input_tokens: 200, output_tokens: 20, cost_usd: 0.0012 }],
  ['codex', { input_tokens: 200, output_tokens: 20 }],
])('running totals of %s are not counted twice', async (agent, usage) => {
  const world = new StandInWorld();
  await world.cli(agent, 'run', '--task-id', 't', '--', world.script('t', [{ answer: '' }], [{ answer: 'Done' }]));
  expect(await world.json('resume', 't', '--wait')).toMatchObject({ status: 'completed', usage });
});

test('a session that the CLI has forgotten gives way to a new one', async () => {
  const world = new StandInWorld();
  const forgotten = [{ silent: true, stderr: 'Error: no rollout found for thread id t', exit: 1 }];
  await world.cli(
    'codex',
    'run',
    '--task-id',
    't',
    '--',
    world.script('t', [{ say: 'Half' }], forgotten, [{ answer: 'Done' }]),
  );
  expect((await world.json('resume', 't', '--wait')).result).toBe('Done');
  const third = world.starts('t')[2];
  expect([third.args.includes('resume'), third.prompt]).toEqual([false, expect.stringMatching(/^t\n\nAn earlier run/)]);
});

test("resume uses this caller's environment and new options, and needs --env again", async () => {
  const world = new StandInWorld();
  const prompt = world.script('t', [LIMIT], [{ answer: 'Done' }]);
  const first = await world.call(['run', '--task-id', 't', '--read-only', '--env', 'A=1', '--env', 'B', '--', prompt], {
    env: { B: '2' },
  });
  expect(first.json.action).toMatch(/subagent-cli resume t --env A=VALUE$/);
  expectRefusal(await world.call(['resume', 't'], { env: { A: 'ambient', B: '3' } }), 'invalid_usage', /--env A/);
  expectRefusal(await world.cli('resume', 't', '--env', 'A=4'), 'invalid_usage', /--env B/);
  await world.call(['resume', 't', '--wait', '--env', 'A=4', '--access', 'full'], { env: { B: '5', C: '6' } });
  expect(world.starts('t')[1]).toMatchObject({
    env: { A: '4', B: '5', C: '6' },
    args: expect.arrayContaining(['bypassPermissions']),
  });
});

test('cancel --all stops running and queued tasks of this project and agent only', async () => {
  const world = new StandInWorld();
  world.configure('max_parallel: 2');
  await world.begin('a');
  await world.begin('b', [], [{ answer: 'b' }], '--agent', 'codex');
  await world.cli('run', '--bg', '--task-id', 'c', '--', 'c');
  expect((await world.call(['cancel', '--all'], { cwd: world.folder('elsewhere') })).json.tasks).toEqual([]);
  expect(await world.cli('claude', 'cancel', '--all')).toMatchObject({ code: 0, json: { counts: { cancelled: 2 } } });
  expect([(await world.json('status', 'b')).status, world.starts('c')]).toEqual(['running', []]);
});

test('a cancel after the final event keeps the answer', async () => {
  const world = new StandInWorld();
  await world.begin('t', [{ answer: 'Done' }]);
  expect(await world.cli('cancel', 't')).toMatchObject({ code: 0, json: { status: 'completed', result: 'Done' } });
});
