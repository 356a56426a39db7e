// Where a job has several agents, tasks or repositories, each gets the settings and the keys that are meant for it.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: plans write variables this way
import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { namesServer } from '../../src/config/model-server.js';
import { expectRefusal, LOGGED_OUT, StandInWorld, verdict, writes } from '../support/world.js';

const KEY = 'sk-vendor-0123456789';
const keyOf = ({ env }) => env.ANTHROPIC_API_KEY;
const ELSEWHERE = { extends: 'claude', env: { ANTHROPIC_BASE_URL: 'http://127.0.0.1:9' } };

test("one task of a plan changes no other's review or key, and a typed variable joins the plan's", async () => {
  const world = new StandInWorld().repository();
  world.configure({ agents: { claude: { review: 'codex', env: { ANTHROPIC_API_KEY: KEY } } } });
  world.script('Review', verdict('approve'));
  const tasks = [{ prompt: 'free', no_api_key: true }, { prompt: 'plain', review: false }, 'reviewed'];
  const { json } = await world.plan({ env: { A: '1' }, defaults: { env: { B: '2' } }, tasks }, '--env', 'C=3');
  const starts = ['free', 'plain', 'reviewed'].map((name) => world.starts(name)[0]);
  expect(json.tasks.map(({ review }) => review?.verdict)).toEqual(['approve', undefined, 'approve']);
  expect(starts.map((start) => [keyOf(start), start.env.A + start.env.B + start.env.C])).toEqual([
    [undefined, '123'],
    [KEY, '123'],
    [KEY, '123'],
  ]);
});

test("a fallback or a reviewer on another server gets the author's key neither as a variable nor in the diff", async () => {
  const world = new StandInWorld().repository();
  world.configure({ agents: { other: ELSEWHERE } });
  world.script('Review', verdict('approve'));
  world.script('t', [{ write: ['debug.log', KEY] }, ...LOGGED_OUT], writes({}));
  const options = ['--env', `ANTHROPIC_API_KEY=${KEY}`, '--fallback', 'other', '--review', 'other', '--task-id', 't'];
  expect((await world.json('claude', 'run', ...options, '--', 't')).status).toBe('completed');
  await world.cli('review', '--agent', 'other', '--task', 't');
  const [author, ...others] = [...world.starts('t'), ...world.starts('Review')];
  expect([keyOf(author), others.length, JSON.stringify(others).includes(KEY)]).toEqual([KEY, 3, false]);
  expect(others[2].prompt).toContain('+[masked]');
});

test('--no-api-key holds for the reviewer, and a database is no other server', async () => {
  const world = new StandInWorld().repository();
  Object.assign(world.env, { ANTHROPIC_API_KEY: KEY, DATABASE_URL: 'postgres://localhost/database_url' });
  world.configure(`agents: { claude: { env: { DATABASE_URL: "\${DATABASE_URL}" } } }`);
  world.script('Review', verdict('approve'));
  await world.run('paid', writes({}));
  await world.run('free', writes({}), '--no-api-key', '--review', 'claude');
  expect(['paid', 'free', 'Review'].map((name) => keyOf(world.starts(name)[0]))).toEqual([KEY, undefined, undefined]);
});

test("work in another repository has that one's setup and hooks, and a veto outlasts its removal from the file", async () => {
  const world = new StandInWorld().repository({ '.subagent/config.yaml': 'worktree: { setup: exit 1 }' });
  await world.cli('trust', '--yes');
  world.git('init', '-q', '../other');
  const there = ['--cwd', '../other', '--worktree'];
  expect((await world.run('plain', writes({}), ...there)).json.status).toBe('completed');
  world.write('../other/.subagent/config.yaml', 'hooks: [{ on: before, run: exit 1 }]');
  const asked = await world.cli('run', '--dry-run', ...there, '--', 'x');
  expect(asked.json.warnings).toEqual([expect.stringMatching(/not trusted/)]);
  await world.call(['trust', '--yes'], { cwd: world.path('other') });
  expect((await world.run('vetoed', writes({}), ...there)).json.cause).toBe('permission');
  world.write('../other/.subagent/config.yaml', '');
  expect((await world.run('lifted', writes({}), ...there)).json.held_for).toBe('resume');
});

test('a worker neither has its own write elsewhere nor drops work', async () => {
  const world = new StandInWorld();
  const env = { SUBAGENT_DEPTH: '1', SUBAGENT_ACCESS: 'edit' };
  for (const args of [
    ['run', '--cwd', world.folder('other'), '--', 'x'],
    ['cleanup', '--force'],
  ])
    expectRefusal(await world.call(args, { env }), 'invalid_usage', /worker with edit/);
});

test('a worker that changes its folder can have nothing written or applied there', async () => {
  const world = new StandInWorld().repository();
  await world.run('theirs', writes({ a: 'new' }), '--worktree');
  await world.run('worker', writes({}), '--cwd', world.folder('other'));
  const { env } = world.starts('worker')[0];
  for (const args of [
    ['run', '--', 'x'],
    ['apply', 'theirs'],
  ])
    expectRefusal(await world.call(args, { env }), 'invalid_usage', /could write in/);
  expect((await world.call(['run', '--', 'x'], { env, cwd: world.folder('other', 'below') })).code).toBe(0);
});

test("a follow-up's model is not taken for an alias again", async () => {
  const world = new StandInWorld();
  world.configure({ agents: { claude: { models: { cheap: 'small', small: 'other' } } } });
  await world.run('t', writes({}), '--model', 'cheap');
  await world.cli('send', 't', '--', 'more');
  expect(world.starts('t').map(({ args }) => args[args.indexOf('--model') + 1])).toEqual(['small', 'small']);
});

const SERVER = 'http://127.0.0.1:9';
const OTHER_KEY = 'sk-other-9876543210';
const loginOf = ({ env }) => [env.ANTHROPIC_API_KEY, env.ANTHROPIC_AUTH_TOKEN];

test("a plan's `env` fills in variables, and a server in it gets no key that was meant for another", async () => {
  const world = new StandInWorld();
  Object.assign(world.env, { ANTHROPIC_API_KEY: KEY, OTHER_KEY });
  const own = { ANTHROPIC_BASE_URL: SERVER, ANTHROPIC_AUTH_TOKEN: '${OTHER_KEY}' };
  const tasks = [
    { prompt: 'own', env: own },
    { prompt: 'keyless', env: { ANTHROPIC_BASE_URL: SERVER } },
    { prompt: 'app', env: { OPENAI_BASE_URL: SERVER } },
  ];
  await world.plan(tasks, '--env', 'TYPED=${OTHER_KEY}');
  await world.plan({ env: own, tasks: [{ prompt: 'moved', env: { ANTHROPIC_BASE_URL: `${SERVER}/b` } }] });
  expect(['own', 'keyless', 'app', 'moved'].map((name) => loginOf(world.starts(name)[0]))).toEqual([
    [undefined, OTHER_KEY],
    [undefined, 'none'],
    [KEY, undefined],
    [undefined, 'none'],
  ]);
  expect(world.starts('own')[0].env.TYPED).toBe('${OTHER_KEY}');
  expect(JSON.stringify(world.stateFiles())).not.toContain(OTHER_KEY);
});

test("a server in --env gets neither the user's key nor a profile's, and a fallback keeps to its own", async () => {
  const world = new StandInWorld();
  Object.assign(world.env, { ANTHROPIC_API_KEY: KEY });
  const env = { ANTHROPIC_BASE_URL: `${SERVER}/other`, ANTHROPIC_AUTH_TOKEN: OTHER_KEY };
  world.configure({ agents: { claude: { env: { ANTHROPIC_AUTH_TOKEN: KEY } }, other: { extends: 'claude', env } } });
  world.script('t', LOGGED_OUT, writes({}));
  await world.cli('run', '--env', `ANTHROPIC_BASE_URL=${SERVER}`, '--fallback', 'other', '--', 't');
  expect(world.starts('t').map((start) => [start.env.ANTHROPIC_BASE_URL, ...loginOf(start)])).toEqual([
    [SERVER, undefined, 'none'],
    [`${SERVER}/other`, undefined, OTHER_KEY],
  ]);
});

test('a server in --arg gets no inherited key, and a check gets none beside one in --env', async () => {
  const world = new StandInWorld();
  Object.assign(world.env, { ANTHROPIC_API_KEY: KEY });
  await world.plan([{ prompt: 'moved', arg: [`--base-url=${SERVER}`] }, { prompt: 'usual' }]);
  expect(['moved', 'usual'].map((name) => world.starts(name)[0].env.ANTHROPIC_API_KEY === KEY)).toEqual([false, true]);
  const check = `"${process.execPath}" -e "process.exit(Number('ANTHROPIC_API_KEY' in process.env))"`;
  const flags = ['--access', 'full', '--env', `ANTHROPIC_BASE_URL=${SERVER}`, '--verify', check];
  expect((await world.run('checked', writes({}), ...flags)).json.status).toBe('completed');
});

test("a persona's reading tools become read access on another agent, and tools outlast --resume", async () => {
  const world = new StandInWorld();
  world.write('../state/agents/looker.md', '---\nextends: claude\ntools: Read, Grep\n---\nLook');
  await world.cli('codex', 'run', '--persona', 'looker', '--', 'other');
  expect(world.starts('other')[0].env.SUBAGENT_ACCESS).toBe('read');
  await world.run('few', writes({}), '--tools', 'Grep');
  await world.cli('run', '--resume', 'few', '--', 'more');
  expect(world.starts('few')[1].args.join(' ')).toContain('--tools Grep');
});

test.each([
  ['openai_base_url="http://a/v1"', true],
  ['{"options":{"baseURL":"http://a"}}', true],
  ['{"env":{"ANTHROPIC_BASE_URL":"http://a"}}', true],
  ['--openai-base-url', true],
  ['exec claude --base-url http://a', true],
  ['Take the base URL from config.ts, and keep baseUrl as it is', false],
  ['{"env":{"JIRA_BASE_URL":"http://a"}}', false],
  ['database_url=postgres://a', false],
])('%s names a model server: %s', (text, names) => {
  expect(namesServer(text)).toBe(names);
});

test("the user's key goes to the vendor, and to no server that a task, a profile or a follow-up names", async () => {
  const world = new StandInWorld();
  Object.assign(world.env, { ANTHROPIC_API_KEY: KEY });
  const env = { ANTHROPIC_BASE_URL: SERVER, ANTHROPIC_AUTH_TOKEN: OTHER_KEY };
  world.configure({ agents: { other: { extends: 'claude', env } } });
  const tasks = [
    { id: 'plain', prompt: 'plain' },
    { prompt: 'argued', arg: [`--base-url=${SERVER}`] },
    { prompt: 'profiled', agent: 'other' },
  ];
  await world.plan({ env: ['ANTHROPIC_API_KEY'], tasks });
  await world.run('empty', writes({}), '--env', 'ANTHROPIC_BASE_URL=');
  await world.run('home', writes({}), '--env', 'ANTHROPIC_BASE_URL=https://api.anthropic.com');
  await world.run('rival', writes({}), '--env', 'ANTHROPIC_BASE_URL=https://api.openai.com');
  await world.plan({ env: { ANTHROPIC_API_KEY: OTHER_KEY }, tasks: [{ prompt: 'app', env: { BASE_URL: SERVER } }] });
  expect(world.starts('app')[0].env.ANTHROPIC_API_KEY).toBe(OTHER_KEY);
  const hasKey = (name) => world.starts(name)[0].env.ANTHROPIC_API_KEY === KEY;
  expect(['plain', 'argued', 'profiled', 'empty', 'home', 'rival'].filter(hasKey)).toEqual(['plain', 'empty', 'home']);
  const moved = await world.cli('send', 'plain', '--env', `ANTHROPIC_BASE_URL=${SERVER}`, '--', 'more');
  expectRefusal(moved, 'invalid_usage', /ANTHROPIC_API_KEY/);
});

test('a worker knows its folder behind a link', async () => {
  const world = new StandInWorld();
  symlinkSync(world.cwd, world.path('link'), 'junction');
  const env = { SUBAGENT_ACCESS: 'edit', SUBAGENT_FOLDER: world.path('link') };
  expect((await world.call(['run', '--', 'hi'], { env })).code).toBe(0);
});
