import { lstatSync, symlinkSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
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
  const [{ entry, version }] = await json('/api/board');
  expect(entry).toEqual({ source: { folder: 'tasks' }, every: '1h', model: 'small' });
  const now = await json(`PUT /api/board/dev?version=${version}`, { ...entry, model: 'large' });
  expect(text()).toBe(edited(['small', 'large']));
  expect((await json('POST /api/board/dev/pause')).next_round_at).toBeUndefined();
  await json('POST /api/board/dev/unpause');
  await json('PUT /api/board/new', { prompt: 'a: b # c\nd', cron: '0 9 * * 1-5' });
  // It is in the user's config, and must not work in the next project that `serve` is started in.
  expect((await json('/api/board'))[1].entry).toMatchObject({ prompt: 'a: b # c\nd', cwd: world.cwd });
  await json('DELETE /api/board/new');
  const { user, versions } = await json('/api/hooks');
  expect(user[0].telegram.token).toBe('[masked]');
  const hooks = await json(`PUT /api/hooks?version=${versions.user}`, [{ ...user[0], on: ['started'] }, user[1]]);
  // A second editor, who has not seen that edit.
  for (const line of [`PUT /api/hooks?version=${versions.user}`, 'PUT /api/hooks'])
    expect(await api(line, [user[0]])).toMatchObject({ status: 409, json: { error: 'changed' } });
  const putHooks = `PUT /api/hooks?version=${hooks.versions.user}`;
  const after = edited(['small', 'large'], ['[ failed ]', '[ started ]']);
  expect([text(), lstatSync(`${world.home}/config.yaml`).isSymbolicLink()]).toEqual([after, true]);
  for (const [line, body, detail] of [
    [`PUT /api/board/dev?version=${now.version}`, { ...entry, evry: '1m' }, /^board.dev.evry is not a key/],
    ['PUT /api/board/two', entry, /dev has the same source/],
    ['PUT /api/board/x', { prompt: 'a', cron: '61 * * * *' }, /board.x/],
    ['PUT /api/board/x', { prompt: 'a', agent: ['quick', 'nobody'] }, /no agent named "nobody"/],
    ['PUT /api/board/x', { prompt: 'a', fallback: 'codex,nobody' }, /no agent named "nobody"/],
    ['PUT /api/board/__proto__', { prompt: 'a' }, /valid name/],
    [putHooks, [{ on: 'done', run: 'x' }], /on takes one or more/],
    [putHooks, [{ on: 'held', url: 'http://a.test', headers: { A: '[masked]' } }], /none to keep/],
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
  const { text, version } = await json('/api/personas/keyed');
  expect(text).not.toContain('sk-01');
  const now = await json(`PUT /api/personas/keyed?version=${version}`, { text: text.replace('Old', 'New') });
  expect(world.read('../state/agents/Keyed.md')).toBe('---\nenv: { MY_API_KEY: sk-0123456789abcdef }\n---\nNew\n');
  expect(
    (await api(`PUT /api/personas/keyed?version=${now.version}`, { text: '---\nacess: read\n---\nx' })).json.detail,
  ).toMatch(/line 2/);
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

test('a save never undoes an edit made on disk meanwhile', async () => {
  const world = new StandInWorld();
  const write = (word) => [
    world.configure(`board:\n  a: { prompt: ${word} }\n`),
    world.write('../state/agents/a.md', word),
  ];
  write('old');
  const { json, api } = await serving(world);
  const [[entry], persona] = [await json('/api/board'), await json('/api/personas/a')];
  write('edited');
  for (const [line, body, detail] of [
    [`PUT /api/board/a?version=${entry.version}`, { prompt: 'mine' }, /entry a has changed/],
    [`PUT /api/board/b?version=${entry.version}`, { prompt: 'mine' }, /entry b has been removed/],
    ['PUT /api/board/a', { prompt: 'mine' }, /already there/],
    [`PUT /api/personas/a?version=${persona.version}`, { text: 'mine' }, /persona a has changed/],
    ['PUT /api/personas/a', { text: 'mine' }, /already there/],
  ])
    expect(await api(line, body)).toMatchObject({ status: 409, json: { detail: expect.stringMatching(detail) } });
  expect(world.read('../state/config.yaml') + world.read('../state/agents/a.md')).not.toContain('mine');
  const env =
    'env:\n  A_KEY: "sk-0123456789abcdef"\n  B_TOKEN: Bearer hidden-0123456789\n  C_TOKEN: >-\n    hidden-9876543210';
  const keyed = `---\nacess: read\n${env}\n---\ncafé`;
  world.write('../state/agents/faulty.md', keyed);
  world.write('../state/agents/latin.md', Buffer.from(keyed, 'latin1'));
  expect(JSON.stringify(await json('/api/personas'))).not.toMatch(/sk-01|hidden-/);
  expect((await api('PUT /api/personas/latin', { text: 'x' })).json.detail).toMatch('not UTF-8');
});

test('a grant names every agent that may run', async () => {
  const world = new StandInWorld().repository();
  world.configure({ agents: { tool: { command: ['cat'] } } });
  await world.cli('run', '--bg', '--approval', '--fallback', 'tool', '--review', 'codex', '--team', 'qwen', '--', 'hi');
  const [{ grant }] = await (await serving(world)).json('/api/tasks');
  expect(grant.others).toEqual([
    { role: 'fallback', agent: 'tool', access: 'unenforced' },
    { role: 'reviewer', agent: 'codex', access: 'read' },
    { role: 'member', agent: 'qwen', access: 'edit' },
  ]);
});

test('a service keeps odd paths whole and the token out of the journal, and leaves the tasks running when it stops', () => {
  const { home } = new StandInWorld();
  vi.stubEnv('SUBAGENT_HOME', home);
  onTestFinished(() => vi.unstubAllEnvs());
  const [systemd, launchd] = ['systemd', 'launchd'].map(
    (kind) => serviceFor('/a b/100%/<&>', ['--host=$x'], kind).unit,
  );
  expect(systemd).toMatch(
    /^WorkingDirectory=\/a b\/100%%\/<&>\nExecStart=.* "serve" "--host=\$\$x"\n.*KillMode=process/ms,
  );
  expect(systemd).toContain(`\nStandardOutput=append:${home}/`);
  expect(lstatSync(home).mode & 0o777).toBe(0o700);
  expect(launchd).toMatch(/<string>\/a b\/100%\/&#60;&#38;&#62;<.*AbandonProcessGroup<\/key><true/s);
});
