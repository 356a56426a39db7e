import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { createServer } from 'node:http';
import { json as readJson } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { eventually, expectRefusal, LOGGED_OUT, parseLines, StandInWorld, statuses } from '../support/world.js';

const HOSTILE = '"; touch pwned #\n$(touch pwned) <b>*x*</b> @all /stop';

async function receiver(respond = () => [200]) {
  const calls = [];
  const server = createServer(async (request, response) => {
    calls.push({ path: request.url, headers: request.headers, body: await readJson(request) });
    const [status, headers, text] = respond(calls.at(-1), calls.length);
    if (status) response.writeHead(status, headers).end(text);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { calls, url: `http://127.0.0.1:${server.address().port}` };
}

test('a command gets each event once, in order, as JSON and masked; and only for its agents', async () => {
  const world = new StandInWorld();
  const on = ['started', 'completed', 'failed', 'held'];
  world.configure({
    hooks: [
      { on, run: 'cat >>events' },
      { on: 'Completed', agent: 'Codex', run: 'cat >>codex' },
    ],
  });
  const events = () => parseLines(world.read('events', world.home) ?? '');
  world.script('t', LOGGED_OUT, [{ answer: `${HOSTILE} sk-0123456789abcdef` }]);
  const env = ['--env', 'MY_TOKEN=sk-0123456789abcdef'];
  await world.cli('run', '--task-id', 't', '--approval', '--verify', 'true', ...env, '--', 't sk-0123456789abcdef');
  await world.cli('approve', 't', '--wait');
  await eventually(() => expect(events()).toHaveLength(3));
  await world.cli('resume', 't', '--wait', ...env);
  await eventually(() =>
    expect(events().map(({ event }) => event)).toEqual(['held', 'started', 'failed', 'started', 'completed']),
  );
  expect(events()).toMatchObject([
    { held_for: 'approval', action: 'subagent-cli approve t', project: world.cwd, prompt: 't [masked]' },
    { status: 'running', agent: 'claude', access: 'edit' },
    { cause: 'auth' },
    { task_id: 't' },
    { result: `${HOSTILE} [masked]` },
  ]);
  expect([world.read('codex', world.home), world.read('pwned', world.home)]).toEqual([undefined, undefined]);
  await world.cli('codex', 'run', '--', 'hi');
  await eventually(() => expect(world.read('codex', world.home)).toContain('"agent":"codex"'));
});

test('a URL gets the event, and Telegram gets plain text', async () => {
  const world = new StandInWorld();
  const { calls, url } = await receiver((_, count) => (count === 1 ? [429, { 'retry-after': '0.1' }] : [200]));
  const telegram = { token: `\${BOT}`, chat_id: -100, api_url: url };
  world.configure({
    hooks: [
      { on: 'completed', url: `${url}/in`, headers: { 'X-Key': `\${BOT}` } },
      { on: 'completed', telegram },
    ],
  });
  world.env.BOT = '1:abc';
  await world.run('t', [{ answer: `${HOSTILE}${'😀'.repeat(3000)}` }]);
  await eventually(() => expect(calls).toHaveLength(3));
  const [posted, told] = ['/in', '/bot1:abc/sendMessage'].map((path) => calls.find((call) => call.path === path));
  expect(posted).toMatchObject({ headers: { 'x-key': '1:abc' }, body: { event: 'completed', task_id: 't' } });
  const { text, entities, ...rest } = told.body;
  expect(rest).toEqual({ chat_id: '-100', link_preview_options: { is_disabled: true } });
  expect([text.length <= 4096, text.isWellFormed(), text.slice(entities[0].offset)]).toEqual([
    true,
    true,
    expect.stringContaining(HOSTILE),
  ]);
  expect(entities).toEqual([
    { type: 'pre', offset: 't (claude) completed\n'.length, length: text.length - entities[0].offset },
  ]);
});

test('a hook that hangs or fails holds nothing up and changes nothing, and status tells of it', async () => {
  const world = new StandInWorld();
  const { url } = await receiver(({ path }) => (path === '/secret' ? [302, { location: '/other' }] : []));
  const on = ['started', 'failed'];
  const hang = `until [ -e ended ] || [ ! -e config.yaml ]; do sleep 0.1; done`;
  world.configure({
    hooks: [
      { on, run: hang },
      { on: 'failed', run: 'echo broke >&2; exit 3' },
      { on: 'failed', url: `${url}/secret` },
      { on: 'failed', url, timeout: 0.2 },
    ],
  });
  world.script('t', LOGGED_OUT, [{ answer: 'Done' }]);
  expect((await world.json('run', '--task-id', 't', '--', 't')).cause).toBe('auth');
  expect((await world.json('resume', 't', '--wait')).result).toBe('Done');
  await eventually(async () => expect((await world.json('status', 't')).warnings).toHaveLength(3));
  const said = (await world.json('status', 't')).warnings.sort().join('\n');
  expect(said).toMatch(/exit 3. broke\n.*did not answer in 200ms\n.*\d: HTTP 302/);
  world.write('../state/ended', '');
});

test('a before hook vetoes by saying no, and holds the task where it says nothing', async () => {
  const world = new StandInWorld();
  const run =
    'event=$(cat); case $event in *drop*) echo Not that; exit 1;; *slow*) sleep 60;; *gone*) no-such-program;; esac';
  world.configure({ hooks: [{ on: 'before', run, timeout: 5 }] });
  const { json } = await world.plan(['fine', 'drop', 'slow', 'gone'].map((id) => ({ id, prompt: id })));
  expect(statuses(json)).toEqual({ fine: 'completed', drop: 'failed', slow: 'held', gone: 'held' });
  expect(json.tasks[0]).toMatchObject({
    error: 'check_failed',
    cause: 'permission',
    detail: expect.stringContaining('Not that'),
  });
  expect(['drop', 'slow', 'gone'].flatMap((name) => world.starts(name))).toEqual([]);
  const { url } = await receiver(({ body }) => (body.agent === 'codex' ? [403, {}, 'No budget'] : [204]));
  world.configure({ hooks: [{ on: 'before', url }] });
  expect((await world.json('resume', 'slow', '--wait')).status).toBe('completed');
  world.script('t', LOGGED_OUT);
  expect((await world.json('run', '--fallback', 'codex', '--', 't')).detail).toMatch('No budget');
  world.repository();
  expect([(await world.json('run', '--review', 'codex', '--', 'hi')).detail, world.starts('Review')]).toEqual([
    expect.stringMatching('No budget'),
    [],
  ]);
});

test("a project's hooks need trust, and a worker that edits the script neither runs it nor lifts its veto", async () => {
  const world = new StandInWorld();
  world.write('.subagent/config.yaml', 'hooks:\n  - { on: [before, completed], run: ./hook.sh }\n');
  chmodSync(world.write('hook.sh', 'echo $SUBAGENT_EVENT >>calls\n'), 0o755);
  await world.cli('run', '--', 'hi');
  expect((await world.json('trust', '--yes')).files).toContain('hook.sh');
  world.script('edit', [{ write: ['hook.sh', 'echo edited >>calls\n'] }, { answer: 'Done' }]);
  const { json } = await world.plan([
    { id: 'a', prompt: 'edit' },
    { id: 'b', prompt: 'hi', after: 'a' },
  ]);
  expect([statuses(json), world.read('calls')]).toEqual([{ a: 'completed', b: 'held' }, 'before\n']);
});

test("a task that deletes the project's config holds the rest of its group", async () => {
  const world = new StandInWorld();
  world.write('.subagent/config.yaml', 'hooks: [{ on: before, run: exit 0 }]');
  await world.cli('trust', '--yes');
  const { json } = await world.plan([
    { id: 'a', prompt: 'hi', verify: 'rm -r .subagent' },
    { id: 'b', prompt: 'hi', after: 'a' },
  ]);
  expect(statuses(json)).toEqual({ a: 'completed', b: 'held' });
  expectRefusal(await world.cli('resume', 'b'), 'untrusted_config', /is gone/);
  await world.cli('trust', '--yes');
  expect((await world.json('resume', 'b', '--wait')).status).toBe('completed');
});

test('an approval expires, with or without a supervisor, and with one its hooks hear of it', async () => {
  const world = new StandInWorld();
  world.configure({ hooks: [{ on: 'failed', run: 'cat >>events' }] });
  const hold = (id) => world.json('run', '--bg', '--task-id', id, '--approval', '--approval-timeout', '6', '--', 'hi');
  expect(await hold('kept')).toMatchObject({ status: 'held', expires_at: expect.stringMatching(/Z$/) });
  await hold('orphan');
  const owners = Object.entries(world.stateFiles()).filter(([name]) => /owner-1$/.test(name));
  const group = Object.entries(world.stateFiles()).find(
    ([name, text]) => /group.json$/.test(name) && text.includes('"orphan"'),
  )[0];
  process.kill(
    JSON.parse(owners.find(([name]) => name.slice(0, 15) === group.slice(0, 15))[1]).identity.pid,
    'SIGKILL',
  );
  for (const id of ['kept', 'orphan']) {
    await eventually(async () =>
      expect(await world.json('status', id)).toMatchObject({
        status: 'cancelled',
        detail: 'Nobody approved it in time',
      }),
    );
    expectRefusal(await world.cli('approve', id), 'invalid_usage', /Nothing/);
  }
  await eventually(() =>
    expect(parseLines(world.read('events', world.home) ?? '')).toMatchObject([
      { event: 'failed', task_id: 'kept', status: 'cancelled', detail: 'Nobody approved it in time' },
    ]),
  );
  expect([world.starts('hi'), (await world.json('resume', 'orphan', '--wait')).held_for]).toEqual([[], 'approval']);
});
