import { lstatSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { serviceFor } from '../../src/server/service.js';
import { serving } from '../support/server.js';
import { eventually, StandInWorld } from '../support/world.js';

const CONFIG = `# Mine
default_agent: claude # the usual

agents:
  quick:
    extends: claude
    env: { PIN: "007" }

board:
  # Daily work
  dev:
    source: { folder: tasks } # in the project
    # Often enough
    every: 1h
    model: small # cheap

hooks:
  # Wake me
  - { on: [ failed ], telegram: { token: "123:written-out", chat_id: 5 } }
  - on: held # rare
    run: ./a.sh
`;

test.each([
  ['LF', CONFIG],
  ['CRLF and a BOM', `\ufeff${CONFIG.replaceAll('\n', '\r\n')}`],
])('edits keep the comments of a config with %s', async (_, saved) => {
  const world = new StandInWorld();
  const file = world.write('../dotfiles/config.yaml', saved);
  symlinkSync(file, `${world.folder('state')}/config.yaml`);
  const { json, api } = await serving(world);
  const text = () => world.read('../dotfiles/config.yaml').replace('\ufeff', '');
  const edited = (...pairs) => pairs.reduce((all, [from, to]) => all.replace(from, to), saved.replace('\ufeff', ''));
  const [{ entry }] = await json('/api/board');
  expect(entry).toEqual({ source: { folder: 'tasks' }, every: '1h', model: 'small' });
  await json('PUT /api/board/dev', { ...entry, model: 'large' });
  expect(text()).toBe(edited(['small', 'large']));
  expect((await json('POST /api/board/dev/pause')).next_round_at).toBeUndefined();
  await json('POST /api/board/dev/unpause');
  await json('PUT /api/board/new', { prompt: 'a: b # c\nd', cron: '0 9 * * 1-5' });
  expect((await json('/api/board'))[1].entry.prompt).toBe('a: b # c\nd');
  await json('DELETE /api/board/new');
  const { user } = await json('/api/hooks');
  expect(user[0].telegram.token).toBe('[masked]');
  await json('PUT /api/hooks', [{ ...user[0], on: ['started'] }, user[1]]);
  const after = edited(['small', 'large'], ['[ failed ]', '[ started ]']);
  expect([text(), lstatSync(`${world.home}/config.yaml`).isSymbolicLink()]).toEqual([after, true]);
  for (const [line, body, detail] of [
    ['PUT /api/board/dev', { ...entry, evry: '1m' }, /^board.dev.evry is not a key/],
    ['PUT /api/board/two', entry, /dev has the same source/],
    ['PUT /api/board/x', { prompt: 'a', cron: '61 * * * *' }, /board.x/],
    ['PUT /api/board/__proto__', { prompt: 'a' }, /valid name/],
    ['PUT /api/hooks', [{ on: 'done', run: 'x' }], /on takes one or more/],
    ['PUT /api/hooks', [{ on: 'held', url: 'http://a.test', headers: { A: '[masked]' } }], /none to keep/],
  ])
    expect(await api(line, body)).toMatchObject({ status: 400, json: { detail: expect.stringMatching(detail) } });
  expect(text()).toBe(after);
});

test('an entry that is made over HTTP runs, and the stream says so', async () => {
  const world = new StandInWorld();
  world.write('tasks/todo/a.md', 'hi');
  const { json, listen } = await serving(world);
  const events = await listen();
  const { columns } = await json('PUT /api/board/dev', { source: { folder: 'tasks' }, paused: true });
  expect(columns.todo).toEqual({ count: 1, cards: [{ title: 'a.md' }] });
  await json('POST /api/board/dev/run');
  await eventually(async () =>
    expect((await json('/api/board'))[0].columns.done.cards).toMatchObject([{ detail: 'Hello' }]),
  );
  await eventually(() => expect(events).toContainEqual({ event: 'board' }));
});

test("a project's config stays trusted through an edit, and one that is not cannot be edited", async () => {
  const world = new StandInWorld();
  world.write('.subagent/config.yaml', 'board:\n  daily: { prompt: hi }\n');
  const { json, api, warnings } = await serving(world);
  expect([warnings, await json('/api/board')]).toEqual([[expect.stringContaining('not trusted')], []]);
  expect((await api('PUT /api/board/x?scope=project', { prompt: 'hi' })).status).toBe(403);
  await world.cli('trust', '--yes');
  expect(await json('POST /api/board/daily/pause')).toMatchObject({ scope: 'project', entry: { paused: true } });
  expect((await json('PUT /api/personas/mine?scope=project', { text: 'Be brief' })).scope).toBe('project');
});

test('a persona is edited and rendered, and its key is neither shown nor lost', async () => {
  const world = new StandInWorld();
  world.write('../state/agents/Keyed.md', '---\nenv: { MY_API_KEY: sk-0123456789abcdef }\n---\nOld\n');
  const { json, api } = await serving(world);
  const { text } = await json('/api/personas/keyed');
  expect(text).not.toContain('sk-01');
  await json('PUT /api/personas/keyed', { text: text.replace('Old', 'New') });
  expect(world.read('../state/agents/Keyed.md')).toBe('---\nenv: { MY_API_KEY: sk-0123456789abcdef }\n---\nNew\n');
  expect((await api('PUT /api/personas/keyed', { text: '---\nacess: read\n---\nx' })).json.detail).toMatch(/line 2/);
  const draft = '---\nallow_command: npm test\nmodel: small\n---\nBe brief';
  const rendered = await json('POST /api/render', { text: draft, prompt: 'hi' });
  await json('PUT /api/personas/brief', { text: draft });
  await world.cli('run', '--persona', 'brief', '--', 'hi');
  expect(rendered).toMatchObject({
    agent: 'claude',
    access: 'edit',
    model: 'small',
    instructions: expect.stringMatching(/^Be brief.*npm test/s),
  });
  expect(Object.values(world.stateFiles()).concat(world.starts('hi')[0].args).join()).toContain(rendered.instructions);
  await json('DELETE /api/personas/brief');
  expect((await json('/api/personas')).map(({ name }) => name)).toEqual(['reviewer', 'tester', 'architect', 'keyed']);
});

test('a service keeps odd paths whole, and leaves the tasks running when it stops', () => {
  const [systemd, launchd] = ['systemd', 'launchd'].map(
    (kind) => serviceFor('/a b/100%/<&>', ['--host=$x'], kind).unit,
  );
  expect(systemd).toMatch(
    /^WorkingDirectory=\/a b\/100%%\/<&>\nExecStart=.* "serve" "--host=\$\$x"\n.*KillMode=process/ms,
  );
  expect(launchd).toMatch(/<string>\/a b\/100%\/&#60;&#38;&#62;<.*AbandonProcessGroup<\/key><true/s);
});
