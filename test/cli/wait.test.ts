import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { eventually, expectRefusal, LOGGED_OUT, parseLines, StandInWorld } from '../support/world.js';

const idsOf = (reply) => (reply.tasks ?? reply).map(({ task_id }) => task_id);

test('an unfinished task shows its activity; `result` and a timed-out `wait` exit 3', async () => {
  const world = new StandInWorld();
  const { pid } = await world.begin('t', [{ say: 'So far' }, { shell: 'echo hi' }]);
  const running = { status: 'running', pid, activity: 'Bash: echo hi', idle_ms: expect.any(Number) };
  expect(await world.cli('status', 't')).toMatchObject({ code: 0, json: running });
  expect(await world.cli('result', 't')).toMatchObject({ code: 3, json: { ...running, result: 'So far' } });
  expect(await world.cli('wait', 't', '--timeout', '0.2')).toMatchObject({
    code: 3,
    json: { status: 'running', tasks: [running] },
  });
});

test('the text so far is the latest, wherever in a long log it stands', async () => {
  const world = new StandInWorld();
  const noise = { line: { type: 'noise', text: 'x'.repeat(3e6) } };
  await world.begin('early', [{ say: 'First' }, noise]);
  await world.begin('late', [{ say: 'First' }, noise, { say: 'Second' }, { say: 'Third' }]);
  const { tasks } = await world.json('result', 'early', 'late');
  expect(tasks.map(({ result }) => result)).toEqual(['First', 'Third']);
});

test('unfinished outranks failed, and failures are listed first', async () => {
  const world = new StandInWorld();
  await world.run('good', [{ answer: 'Fine' }]);
  await world.run('bad', [{ exit: 1 }]);
  await world.begin('slow');
  expect((await world.cli('wait', 'good', 'bad', 'slow', '--timeout', '0')).code).toBe(3);
  world.go('slow');
  const { code, json } = await world.cli('wait', 'good', 'slow', '--task-id', 'bad');
  expect([code, json.status, json.counts, idsOf(json)]).toEqual([
    1,
    'failed',
    { completed: 2, failed: 1 },
    ['bad', 'good', 'slow'],
  ]);
  expect(json.usage).toEqual({ input_tokens: 200, output_tokens: 20, cost_usd: 0.0012 });
});

test('--any and --after give each outcome once', async () => {
  const world = new StandInWorld();
  await Promise.all([world.begin('a'), world.begin('b')]);
  world.go('b');
  const first = await world.cli('wait', 'a', 'b', '--any');
  expect([first.code, idsOf(first.json), first.json.pending]).toEqual([0, ['b'], ['a']]);
  const second = world.json('wait', 'a', 'b', '--any', '--after', first.json.cursor);
  world.go('a');
  expect(idsOf(await second)).toEqual(['a']);
  expect(await world.json('wait', 'a', 'b', '--any', '--after', (await second).cursor)).toMatchObject({
    status: 'completed',
    tasks: [],
  });
});

test('with no id, `wait` returns what is unfinished or unread, once', async () => {
  const world = new StandInWorld();
  await world.run('read', [{ answer: 'Seen' }]);
  await world.cli('run', '--bg', '--task-id', 'unread', '--', 'hi');
  await eventually(async () => expect((await world.json('status', 'unread')).status).toBe('completed'));
  await world.begin('slow', [], [{ sleep: 500 }, { answer: 'Late' }]);
  world.go('slow');
  expect(idsOf(await world.json('wait'))).toEqual(['unread', 'slow']);
  expect(await world.cli('wait')).toMatchObject({ code: 0, json: { tasks: [] } });
});

test('a reply about several is bounded, and says where the rest is', async () => {
  const world = new StandInWorld();
  const long = '"é\n'.repeat(10_000);
  await Promise.all([
    world.run('a', [{ answer: long }]),
    world.run('b', [{ answer: long }]),
    world.run('c', [{ answer: 'Short' }]),
  ]);
  const { json, stdout } = await world.cli('wait', 'a', 'b', 'c');
  expect(stdout.length).toBeLessThan(24_000);
  expect(stdout.length).toBeGreaterThan(23_000);
  expect(json.tasks.map(({ truncated }) => truncated)).toEqual([true, true, undefined]);
  expect(long.startsWith(json.tasks[0].result)).toBe(true);
  expect(readFileSync(json.tasks[0].result_file, 'utf8')).toBe(long);
  expect((await world.json('wait', 'a', 'b', '--max-chars', '0')).tasks[1].result).toBe(long);
  const tight = await world.cli('wait', 'a', 'b', 'c', '--max-chars', '1000');
  expect([tight.stdout.length < 1000, tight.json.omitted]).toEqual([true, 2]);
});

test('bare `status` has the 20 latest and all unfinished; a cursor pages through the rest', async () => {
  const world = new StandInWorld();
  await world.begin('old');
  const agent = Array(22).fill('codex').join();
  await world.cli('run', '--task-id', 'many', '--agent', agent, '--access', 'read', '--', 'hi');
  const listed = await world.json('status');
  expect([listed.length, listed.at(-1).task_id, listed[0].result]).toEqual([21, 'old', undefined]);
  expect(await world.json('status', '--all')).toHaveLength(23);
  expect(idsOf(await world.json('claude', 'status'))).toEqual(['old']);

  const seen = [];
  for (let after = [], page = 0; page < 22 && seen.length < 22; page++) {
    const reply = await world.json('wait', 'many', '--max-chars', '2000', ...after);
    seen.push(...idsOf(reply));
    after = ['--after', reply.cursor];
  }
  expect([seen.length, new Set(seen).size]).toEqual([22, 22]);
});

test.each(['claude', 'codex'])('logs of %s: one vocabulary, live with --follow', async (agent) => {
  const world = new StandInWorld();
  await world.begin(
    't',
    [{ say: 'Looking' }, { shell: 'echo hi' }, { stderr: 'a remark' }],
    [{ answer: 'Done' }],
    '--agent',
    agent,
  );
  const following = world.start(['logs', 't', '--follow']);
  await eventually(() => expect(following.output.stdout).toContain('tool_result'));
  expect((await world.events('t')).at(-1).type).toBe('tool_result');
  world.go('t');
  const events = parseLines((await following.done).stdout);
  expect(events).toMatchObject([
    { type: 'started', session_id: 't', agent },
    { type: 'text', text: 'Looking' },
    { type: 'tool', input: 'echo hi' },
    { type: 'tool_result', ok: true },
    { type: 'text', text: 'Done' },
    { type: 'usage', input_tokens: 100 },
    { type: 'finished', status: 'completed' },
  ]);
  expect(await world.events('t')).toEqual(events);
  expect((await world.events('t', '--raw'))[0].type).toBe(agent === 'claude' ? 'system' : 'thread.started');
  expect((await world.start(['logs', 't', '--stderr']).done).stdout).toBe('a remark\n');
});

test('an agent filter takes a list and refuses a misspelt name, and a list keeps to --max-chars', async () => {
  const world = new StandInWorld();
  await world.cli('run', '--agent', 'claude,codex', '--', 'hi');
  expect(await world.json('status', '--agent', 'claude,codex')).toHaveLength(2);
  expect([await world.json('gemini', 'status'), (await world.json('status', '--max-chars', '400')).length]).toEqual([
    [],
    1,
  ]);
  expectRefusal(await world.cli('status', '--agent', 'codex,cluade'), 'agent_not_found', /"cluade/);
  expectRefusal(await world.cli('cluade', 'wait'), 'agent_not_found', /cluade/);
});

test('an agent filter finds a task by its fallback or its persona', async () => {
  const world = new StandInWorld();
  world.write('../state/agents/critic.md', 'Be strict');
  await world.run('strict', [{ answer: 'No' }], '--persona', 'critic');
  world.script('moved', LOGGED_OUT, [{ answer: 'Yes' }]);
  await world.cli('run', '--task-id', 'moved', '--fallback', 'codex', '--', 'moved');
  await world.cli('run', '--', 'hi');
  const idsOf = async (agent) => (await world.json('status', '--agent', agent)).map(({ task_id }) => task_id);
  expect([await idsOf('codex'), await idsOf('critic')]).toEqual([['moved'], ['strict']]);
});
