import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isAlive, kill } from '../support/processes.js';
import { eventually, expectRefusal, LOGGED_OUT, StandInWorld, verdict } from '../support/world.js';

const HOME = ['--isolation', 'home'];
const LOGIN = '.claude/.credentials.json';
const listing = (name) => ({ shell: `cd ~ && find . ! -type d | sort >"$OLDPWD/${name}"` });
/** The log holds the command, so that must not spell the token. */
const NEW = `printf '{"token":"%s-token"}' new`;
const done = { answer: 'Done' };

function loggedIn() {
  const world = new StandInWorld().repository();
  for (const name of [LOGIN, '.codex/auth.json']) world.write(`../home/${name}`, { token: 'old-token' });
  for (const name of ['.claude/history.jsonl', '.config/gh/hosts.yml', '.ssh/id_ed25519'])
    world.write(`../home/${name}`, 'x');
  world.write('../home/.gitconfig', '[user]\nname = Tester\nemail = t@example.com\n[alias]\nco = checkout\n');
  return world;
}

test("it holds the git identity and that agent's login, and gh's under full", async () => {
  const world = loggedIn();
  Object.assign(world.env, { XDG_CACHE_HOME: '/elsewhere', SSH_AUTH_SOCK: '/agent' });
  await world.run('edit', [listing('edit'), { shell: 'git config --global --list >config' }, done], ...HOME);
  await world.run('full', [listing('full'), done], ...HOME, '--access', 'full', '--verify', listing('check').shell);
  expect(['edit', 'full', 'check', 'config'].map((name) => world.read(name).trim().split('\n'))).toEqual([
    [`./${LOGIN}`, './.gitconfig'],
    [`./${LOGIN}`, './.config/gh/hosts.yml', './.gitconfig'],
    ['./.gitconfig'],
    ['user.name=Tester', 'user.email=t@example.com'],
  ]);
  const [one, other] = ['edit', 'full'].map((name) => world.starts(name)[0].env);
  expect([one.HOME === other.HOME, one.XDG_CACHE_HOME, one.SSH_AUTH_SOCK]).toEqual([false, undefined, '/agent']);
});

test.each([
  ['through the link', `${NEW} >~/${LOGIN}`, 'new-token'],
  ['by a rename', `${NEW} >~/new && mv ~/new ~/${LOGIN}`, 'new-token'],
  ['as something that is no JSON', `rm ~/${LOGIN} && printf %s-token new >~/${LOGIN}`, 'old-token'],
  ['behind a link to the real folder', 'rm -r ~/.claude && ln -s "$REAL/.claude" ~/.claude', 'old-token'],
])('with a token saved %s, the login is whole and no copy stays, even with no supervisor', async (_, shell, token) => {
  const world = loggedIn();
  await kill((await world.begin('t', [], [{ shell }, done], ...HOME, '--env', `REAL=${world.env.HOME}`)).pid);
  world.go('t');
  expect((await world.outcome('t')).status).toBe('completed');
  expect(JSON.parse(world.read(LOGIN, world.env.HOME))).toEqual({ token });
  expect(JSON.stringify(world.stateFiles())).not.toMatch(/(new|old)-token/);
});

test('a renewed token reaches the user while the agent runs, and a typed variable reaches the agent', async () => {
  const world = loggedIn();
  await world.begin(
    't',
    [{ shell: `${NEW} >~/new && mv ~/new ~/${LOGIN}` }],
    undefined,
    ...HOME,
    '--env',
    'XDG_CACHE_HOME=/cache',
  );
  await eventually(() => expect(world.read(LOGIN, world.env.HOME)).toContain('new-token'));
  expect(world.starts('t')[0].env.XDG_CACHE_HOME).toBe('/cache');
});

test('cancel works after the supervisor was killed, and takes the links out', async () => {
  const world = loggedIn();
  await kill((await world.begin('t', [], undefined, ...HOME)).pid);
  const [{ pid, env }] = world.starts('t');
  expect((await world.json('cancel', 't')).status).toBe('cancelled');
  expect([isAlive(pid), existsSync(join(env.HOME, LOGIN))]).toEqual([false, false]);
});

test('a follow-up has the same home, a fallback and a reviewer one each, and cleanup removes them', async () => {
  const world = loggedIn();
  world.env.CODEX_HOME = world.folder('moved');
  world.write('../moved/auth.json', { token: 'moved' });
  world.script('t', LOGGED_OUT, [{ shell: 'cp ~/.codex/auth.json ~/note' }, done], [{ shell: 'cp ~/note .' }, done]);
  world.script('Review', verdict('approve'));
  await world.cli('run', '--task-id', 't', ...HOME, '--fallback', 'codex', '--review', 'claude', '--', 't');
  expect((await world.json('send', 't', '--', 'More')).status).toBe('completed');
  expect([world.read('note'), world.starts('t')[1].env.CODEX_HOME]).toEqual(['{"token":"moved"}', undefined]);
  expect(world.starts('Review')[0].env.HOME).toBe(world.starts('t')[0].env.HOME);
  await world.cli('cleanup', '--force');
  expect([readdirSync(join(world.home, 'homes')), existsSync(join(world.env.HOME, LOGIN))]).toEqual([[], true]);
});

test("a key in Claude Code's settings is handed over as a variable, unless --no-api-key", async () => {
  const world = loggedIn();
  world.write('../home/.claude/settings.json', { env: { ANTHROPIC_API_KEY: 'sk-from-settings-01', OTHER: 'x' } });
  await world.run('with', [done], ...HOME);
  await world.run('without', [done], ...HOME, '--no-api-key');
  const [first, second] = ['with', 'without'].map((name) => world.starts(name)[0].env);
  expect([first.ANTHROPIC_API_KEY, first.OTHER, second.ANTHROPIC_API_KEY]).toEqual([
    'sk-from-settings-01',
    undefined,
    undefined,
  ]);
});

test('an option of another isolation is refused, and a dry run makes no home', async () => {
  const world = loggedIn();
  expectRefusal(
    await world.cli('run', ...HOME, '--image', 'node', '--', 'hi'),
    'invalid_usage',
    /needs --isolation docker/,
  );
  expectRefusal(
    await world.cli('run', '--screen-name', 'job', '--', 'hi'),
    'invalid_usage',
    /needs --isolation screen/,
  );
  expect((await world.json('run', ...HOME, '--dry-run', '--', 'hi')).env).toContain('HOME');
  expect(existsSync(world.home)).toBe(false);
});
