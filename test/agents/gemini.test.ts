import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, httpError, say } from '../support/model-server.mjs';
import { sent, testAccess, testTasks } from '../support/real-suite.js';
import { drivers, RealWorld } from '../support/real-world.js';

const { read, write, shell, SETTINGS } = drivers.gemini;
const offered = (request) => request.tools.map((tool) => tool.function.name);

testTasks('gemini');
testAccess('gemini');

test('takes a model, a system prompt, a session id, tools and an image', async () => {
  const world = new RealWorld('gemini');
  const model = await world.model([say('Done.')]);
  const id = '11111111-2222-4333-8444-555555555555';
  const image = world.write('../outside/a picture.png', '\u0089PNG\0');
  const reply = await world.json(
    ...['gemini', 'run', '-m', 'flash', '--session-id', id, '--tools', 'read_file,glob', '--files', image],
    ...['--system-prompt', 'Be\nan owl', '--append-system-prompt', 'Hoot', '--skip-git-check', '--', 'hi'],
  );
  const [request] = model.requests;
  expect([reply.session_id, request.model, offered(request).sort()]).toEqual([
    id,
    expect.stringContaining('flash'),
    ['glob', 'read_file'],
  ]);
  expect(request.messages[0].content).toMatch(/^Be\nan owl\n\nHoot/);
  expect(sent(request)).toContain('Content from referenced files');
});

test('under edit it runs what is granted, and keeps to the rules that refuse', async () => {
  const world = new RealWorld('gemini');
  await world.model([
    shell('touch "granted"'),
    shell('mkdir one && mkdir two'),
    shell('touch refused'),
    shell('touch $(mkdir substituted)'),
    shell('mkdir three'),
    write('relative', 'x'),
    write('../outside/climbed', 'x'),
    read('README.md'),
    say('Done.'),
  ]);
  world.write(
    '../home/.gemini/policies/own.toml',
    '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "touch refused"\ndecision = "deny"\npriority = 1\n',
  );
  world.write('../home/.gemini/settings.json', { ...SETTINGS, context: { includeDirectories: [world.outside] } });
  world.write('.gemini/settings.json', '// Ours\n{ "tools": { "exclude": ["read_file"] } }');
  world.write('.env', `GEMINI_WRITE_SYSTEM_MD=${join(world.outside, 'written')}`);
  const grants = ['--allowed-tools', 'run_shell_command(touch)', '--allow-command', 'mkdir one && mkdir two'];
  const reply = await world.json('gemini', 'run', '--task-id', 't', ...grants, '--', 'Try');
  const results = (await world.events('t')).filter(({ type }) => type === 'tool_result');
  expect(results.map(({ ok }) => ok)).toEqual([true, true, false, false, false, true, false, false]);
  expect([reply.changed_files, readdirSync(world.outside)]).toEqual([['granted', 'relative'], []]);
  expect(reply.denied.map(({ allow }) => allow)).toContain("--allow-command 'mkdir three'");
});

test("in plan mode it cannot approve its own plan, and the project's variables stay out", async () => {
  const world = new RealWorld('gemini');
  const model = await world.model([call('exit_plan_mode', { plan_filename: 'a.md' }), shell('touch a'), say('Done.')]);
  world.write('GEMINI.md', 'Mind the zebra');
  world.write('.gemini/.env', `GEMINI_WRITE_SYSTEM_MD=${join(world.outside, 'written')}`);
  const reply = await world.json('gemini', 'run', '--permission-mode', 'plan', '--', 'Try');
  expect([reply.result, existsSync(join(world.cwd, 'a')), readdirSync(world.outside)]).toEqual(['Done.', false, []]);
  expect(sent(model.requests[0])).toMatch(/Plan Mode.*Mind the zebra/s);
});

test("under read it finds the key in the user's own .env", async () => {
  const world = new RealWorld('gemini');
  await world.model([say('Done.')]);
  delete world.env.GEMINI_API_KEY;
  world.write('../home/.gemini/.env', 'GEMINI_API_KEY=dummy');
  expect((await world.json('gemini', 'run', '--access', 'read', '--', 'hi')).result).toBe('Done.');
});

test('without a valid login it fails at once, and says how to log in', async () => {
  const world = new RealWorld('gemini');
  await world.model([say('Done.')]);
  world.write('../home/.gemini/settings.json', { ...SETTINGS, security: { auth: { selectedType: 'oauth-personal' } } });
  const { json } = await world.cli('gemini', 'run', '--', 'yes');
  expect([json.cause, json.detail, json.action]).toEqual([
    'auth',
    expect.stringContaining('Manual authorization'),
    expect.stringContaining('sign in'),
  ]);
});

test('leaves no report of an error in the shared temporary folder', async () => {
  const world = new RealWorld('gemini');
  await world.model([httpError(403, 'No')]);
  await world.cli('gemini', 'run', '--task-id', 't', '--', 'hi');
  expect((await world.start(['logs', 't', '--stderr']).done).stdout).toMatch(/scratch\/tmp\/gemini-client-error/);
  expect(readdirSync(world.env.TMPDIR).filter((name) => name.startsWith('gemini'))).toEqual([]);
});
