import { once } from 'node:events';
import { copyFileSync } from 'node:fs';
import { get } from 'node:http';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { serving } from '../support/server.js';
import { BUNDLE, eventually, expectRefusal, parseLines, StandInWorld, writes } from '../support/world.js';

/** `fetch` would set the Host itself, and resolve the dots. */
async function statusOf({ url, token }, path, headers) {
  const { hostname, port } = new URL(url);
  const [response] = await once(
    get({ hostname, port, path, headers: { authorization: `Bearer ${token}`, ...headers } }),
    'response',
  );
  return response.resume().statusCode;
}

test('a task is run, read, followed up, approved, applied, cancelled and resumed over HTTP', async () => {
  const world = new StandInWorld().repository();
  const { json, request } = await serving(world);
  const settled = (id, status) => eventually(async () => expect((await json(`/api/tasks/${id}`)).status).toBe(status));
  world.script('edit', writes({ a: 'one\n' }), [{ until: 'go-go' }, { answer: 'More' }]);
  const body = { task_id: 't', prompt: 'edit it', worktree: true, approval: true, env: { A: 'b' } };
  expect(await json('POST /api/tasks', body)).toMatchObject({ task_id: 't', status: 'held', mode: 'background' });
  await json('POST /api/tasks/t/approve');
  await settled('t', 'completed');
  expect(await json('/api/tasks/t?diff')).toMatchObject({
    ...{ result: 'Done', prompt: 'edit it', has_worktree: true, diff: expect.stringContaining('+one') },
    runs: [{ agent: 'claude', status: 'completed' }],
  });
  expect(parseLines(await (await request('/api/tasks/t/logs')).text())).toEqual(await world.events('t'));
  expect([(await json('POST /api/tasks/t/apply')).applied, world.read('a')]).toEqual([true, 'one\n']);
  const { task_id } = await json('POST /api/tasks/t/send', { message: 'more', env: ['A=b'] });
  expect((await json(`POST /api/tasks/${task_id}/cancel`)).status).toBe('cancelled');
  world.go('go');
  expect((await json(`POST /api/tasks/${task_id}/resume`, { wait: true, env: ['A=b'] })).result).toBe('More');
  expect(await json('/api/usage?by=agent')).toEqual(await world.json('usage', '--by', 'agent'));
  // Looking at the page takes no outcome from the agent that waits for it.
  expect((await world.json('wait')).tasks.map((task) => task.task_id)).toEqual(['t']);
  const plan = [
    { id: 'x', prompt: 'hi' },
    { prompt: 'hi', after: 'x' },
  ];
  expect((await json('POST /api/tasks', { plan, access: 'read', bg: false })).counts).toEqual({ completed: 2 });
});

test('the list and the stream follow what any command does, in any project', async () => {
  const world = new StandInWorld();
  await world.run('old', [{ answer: 'x' }]);
  const { json, listen, request, stop } = await serving(world);
  const events = await listen();
  const sees = (event) => eventually(() => expect(events).toContainEqual(expect.objectContaining(event)));
  await world.begin('live', [{ say: 'Thinking' }]);
  await sees({ event: 'task', name: 'live', status: 'running', activity: 'Thinking' });
  const cwd = world.folder('other');
  const far = (await world.call(['run', '--task-id', 'far', '--', 'hi'], { cwd })).json;
  await sees({ name: 'far', status: 'completed', project: cwd, session_id: far.session_id });
  expect((await json('/api/tasks')).map(({ name }) => name)).toEqual(['live', 'far', 'old']);
  expect((await json(`/api/tasks?project=${encodeURIComponent(cwd)}`)).map(({ name }) => name)).toEqual(['far']);
  expect((await request('/api/tasks?limit=1&status=completed')).headers.get('x-total-count')).toBe('2');
  expect((await json('/api/events?q=OLD+completed')).map(({ type }) => type)).toEqual(['completed']);
  await world.cli('cancel', 'live');
  await sees({ name: 'live', status: 'cancelled' });
  await world.cli('resume', 'live', '--wait');
  await sees({ name: 'live', status: 'completed' });
  await world.cli('cleanup', 'old');
  await sees({ event: 'removed' });
  expect((await json('/api/health')).counts).toEqual({ completed: 2 });

  world.script('stays', [{ until: 'stays-go' }, { answer: 'Stayed' }]);
  await json('POST /api/tasks', { task_id: 'stays', prompt: 'stays' });
  expect(await stop()).toMatchObject({ code: 0, stderr: '' });
  world.go('stays');
  expect((await world.outcome('stays')).result).toBe('Stayed');
});

test('a large group is listed whole, and its changes arrive', async () => {
  const world = new StandInWorld();
  const { json } = await serving(world);
  const each_line = world.write('items', Array.from({ length: 300 }, (_, item) => item).join('\n'));
  const { group_id } = await json('POST /api/tasks', { prompt: 'Do {item}', each_line, approval: true });
  expect(await json(`/api/tasks?group=${group_id}&all`)).toHaveLength(300);
  expect([(await json('/api/tasks')).length, (await json('/api/tasks?q=do+299'))[0].title]).toEqual([100, 'Do 299']);
  await world.cli('cancel', group_id);
  await eventually(async () => expect((await json('/api/health')).counts).toEqual({ cancelled: 300 }));
});

test('it refuses strangers and bad requests', async () => {
  const world = new StandInWorld();
  const server = await serving(world, ['--port', '0', '--allow-host', 'Mine.test']);
  const { api, url } = server;
  const health = (headers) => statusOf(server, '/api/health', headers);
  expect(await health({ origin: url })).toBe(200);
  expect([await health({ host: 'localhost:9' }), await health({ host: 'mine.test' })]).toEqual([200, 200]);
  for (const authorization of ['', 'Bearer ', 'Bearer wrong', server.token])
    expect(await health({ authorization })).toBe(401);
  for (const host of ['other.test', '127.0.0.1.other.test', '192.0.2.1']) expect(await health({ host })).toBe(403);
  for (const origin of ['http://other.test', 'null', 'http://127.0.0.1:9']) expect(await health({ origin })).toBe(403);
  expect([
    await statusOf(server, '/', { authorization: '' }),
    await statusOf(server, '/', { host: 'other.test' }),
  ]).toEqual([200, 403]);
  for (const path of [
    '/../config.yaml',
    '/api/tasks/..%2F..%2Fconfig.yaml',
    '/api/tasks/%2E%2E%2Fx/logs',
    '/api/personas/..%2Fconfig',
  ])
    expect([400, 404]).toContain(await statusOf(server, path));
  for (const [line, body, status, detail] of [
    ['POST /api/tasks', '{"env": secret', 400, /not JSON(?!.*secret)/],
    ['POST /api/tasks', [], 400, /JSON object/],
    ['POST /api/tasks', { prompt: 'hi', maxTurns: 1 }, 400, /did you mean max_turns/],
    ['POST /api/tasks', { prompt: 'hi', timeout: 'soon' }, 400, /timeout takes a duration/],
    ['POST /api/tasks', { prompt_file: '-' }, 400, /stdin/],
    ['POST /api/tasks', { prompt: 'x'.repeat(11e6) }, 413, /10 MB/],
    ['PUT /api/personas/..%2Fx', { text: 'x' }, 400, /no name/],
    ['/api/tasks?limt=1', undefined, 400, /no parameter limt/],
    ['/api/tasks/none/logs', undefined, 404, /no task none/],
    ['POST /api/tasks', `[${'[],'.repeat(1e6)}[]]`, 413, /10,000/],
    ['POST /api/tasks', 'x'.repeat(21e6), 413, /20 MB/],
  ])
    expect(await api(line, body)).toMatchObject({ status, json: { detail: expect.stringMatching(detail) } });
  expect((await server.request('HEAD /api/stream')).status).toBe(200);
  expect(await world.json('status')).toEqual([]);
});

test('no worker gets the token, and no value of a credential is served', async () => {
  const world = new StandInWorld();
  const env = { SUBAGENT_TOKEN: 'a-token-of-my-own-1', OPENAI_API_KEY: 'sk-0123456789abcdef' };
  const { json, token } = await serving(world, undefined, { env });
  const { task_id } = await json('POST /api/tasks', { prompt: `hi ${env.OPENAI_API_KEY}`, access: 'full', bg: false });
  expect([token, world.starts('hi')[0].env.SUBAGENT_TOKEN]).toEqual([env.SUBAGENT_TOKEN, undefined]);
  expect(await json('/api/credentials')).toEqual(
    expect.arrayContaining([
      { name: 'OPENAI_API_KEY', set: true },
      { name: 'GH_TOKEN', set: false },
    ]),
  );
  const paths = ['tasks', `tasks/${task_id}`, 'events', 'agents', 'credentials', 'health'];
  expect(JSON.stringify(await Promise.all(paths.map((path) => json(`/api/${path}`))))).not.toContain('sk-01');
  expectRefusal(await world.call(['serve'], { env: { SUBAGENT_DEPTH: '1' } }), 'invalid_usage', /worker/);
  expectRefusal(await world.call(['serve'], { env: { SUBAGENT_TOKEN: 'short' } }), 'invalid_usage', /16/);
});

test('a port that is taken is refused if it was asked for, and else passed over', async () => {
  const world = new StandInWorld();
  const [first, second] = [await serving(world, []), await serving(world, [])];
  expect(second.url).toMatch(/^http:\/\/127\.0\.0\.1:(?!4501$)\d+$/);
  expect(first.dashboard).toBe(`${first.url}/#token=${first.token}`);
  const taken = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => taken.close());
  await once(taken, 'listening');
  expectRefusal(await world.cli('serve', '--port', String(taken.address().port)), 'invalid_usage', /cannot listen/);
});

test('the OpenAPI document has each endpoint of the manual, with the options of run', async () => {
  const { paths } = await (await serving(new StandInWorld())).json('/api/openapi.json');
  const actions = ['logs', 'cancel', 'send', 'resume', 'approve', 'apply'].map((action) => `tasks/{id}/${action}`);
  const named = [
    'health',
    'tasks',
    'tasks/{id}',
    ...actions,
    'agents',
    'usage',
    'stream',
    'board/{id}',
    'hooks',
    'personas',
  ];
  expect(Object.keys(paths)).toEqual(expect.arrayContaining(named.map((name) => `/api/${name}`)));
  const schemaOf = (operation) => operation.requestBody.content['application/json'].schema;
  expect(schemaOf(paths['/api/tasks'].post).properties.access.enum).toEqual(['read', 'edit', 'full']);
  expect(schemaOf(paths['/api/board/{id}'].put).properties).toHaveProperty('cron');
});

test('the bundle alone says what serve lacks', async () => {
  const world = new StandInWorld();
  copyFileSync(BUNDLE, world.path('alone.cjs'));
  expectRefusal(
    await world.call(['serve'], { bundle: world.path('alone.cjs') }),
    'unsupported',
    /extras.json, which is missing/,
  );
});
