// biome-ignore-all lint/suspicious/noTemplateCurlyInString: config files write variables this way

import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { httpError, say, scriptedModel } from '../support/model-server.mjs';
import { sent } from '../support/real-suite.js';
import { drivers, RealWorld } from '../support/real-world.js';

/** A server that refuses every request, and a user who has a login and keeps keys in Claude Code's settings. */
async function recordHeaders(world, useServer, moreEnv) {
  const headers = [];
  const server = createServer((request, response) => {
    if (request.method !== 'HEAD') headers.push(request.headers);
    response.writeHead(402).end('{}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  useServer(`http://127.0.0.1:${server.address().port}`);
  const claudeAiOauth = { accessToken: 'vendor-login', expiresAt: 4e12, scopes: ['user:inference'] };
  world.write('../home/.claude/.credentials.json', { claudeAiOauth });
  const env = { ANTHROPIC_API_KEY: 'vendor-setting', ANTHROPIC_AUTH_TOKEN: 'vendor-token', ...moreEnv };
  world.write('../home/.claude/settings.json', { apiKeyHelper: 'echo vendor-helper', env });
  return headers;
}

test.each([
  [{ ANTHROPIC_AUTH_TOKEN: '${OTHER_KEY}' }, 'Bearer other-key'],
  [{}, 'Bearer none'],
])('a profile with %j sends its server no key or login of the default vendor', async (env, authorization) => {
  const world = new RealWorld('claude');
  const usual = await world.model([say('Wrong server.')]);
  const useServer = (url) =>
    world.configure({ agents: { other: { extends: 'claude', env: { ANTHROPIC_BASE_URL: url, ...env } } } });
  const headers = await recordHeaders(world, useServer, { ANTHROPIC_BASE_URL: usual.url });
  const { json } = await world.call(['other', 'run', '--', 'hi'], {
    env: { OTHER_KEY: 'other-key', ANTHROPIC_API_KEY: 'vendor-key' },
  });
  expect([json.cause, usual.requests, headers[0].authorization]).toEqual(['billing', [], authorization]);
  expect(JSON.stringify(headers)).not.toContain('vendor-');
});

test('claude runs out of credit, and codex finishes the work to a schema', async () => {
  const world = new RealWorld('claude');
  await world.model([drivers.claude.write(join(world.cwd, 'a'), 'x'), httpError(402, 'Pay first')]);
  const second = await scriptedModel([say('{"done":"yes"}'), say('{"done":true}')]);
  onTestFinished(() => second.stop());
  Object.assign(world.env, drivers.codex.point(second.url, world.env.HOME));
  const schema = world.write('../schema.json', { properties: { done: { type: 'boolean' } } });
  const json = await world.json(
    'claude',
    'run',
    '-m',
    'opus',
    '--fallback',
    'codex',
    '--schema',
    schema,
    '--persona',
    'tester',
    '--',
    'Write a',
  );
  expect(json).toMatchObject({
    agent: 'codex',
    structured: { done: true },
    changed_files: ['a'],
    attempts: [{ cause: 'billing' }, { cause: 'schema' }, { status: 'completed' }],
  });
  expect(sent(second.requests[1])).toMatch(/You write tests.*Write a.*changed these files.*does not match/);
});

test('an ACP agent by config alone: edits, is refused a command, and remembers', async () => {
  const world = new RealWorld('opencode');
  const { write, shell } = drivers.opencode;
  const model = await world.model([write(join(world.cwd, 'a'), 'x'), shell('touch b'), say('Done.')]);
  const config = {
    ...JSON.parse(world.env.OPENCODE_CONFIG_CONTENT),
    permission: { edit: 'ask', bash: 'ask' },
    agent: { title: { disable: true } },
    experimental: { continue_loop_on_deny: true },
  };
  world.configure({
    agents: {
      own: { command: ['opencode', 'acp'], output: 'acp', env: { OPENCODE_CONFIG_CONTENT: JSON.stringify(config) } },
    },
  });
  const first = await world.json('own', 'run', '--', 'Remember the zebra');
  expect(first).toMatchObject({
    result: 'Done.',
    changed_files: ['a'],
    denied: [{ allow: "--allow-command 'touch b'" }],
  });
  expect(await world.json('send', first.task_id, '--', 'Which animal?')).toMatchObject({
    result: 'Done.',
    session_id: first.session_id,
  });
  expect(sent(model.requests.at(-1))).toMatch(/zebra.*Which animal/);
});

test('`agents` finds all seven at their tested versions, lists models, and checks', async () => {
  const world = new RealWorld(...Object.keys(drivers));
  await world.model([say('OK')]);
  const listed = await world.json('agents', '--models');
  expect(listed.map(({ version }) => version)).toEqual(listed.map(({ tested_version }) => tested_version));
  expect(listed.filter(({ credential_source }) => !credential_source)).toEqual([]);
  expect(listed.find(({ name }) => name === 'codex').models).toContain('gpt-5.5');
  expect((await world.json('agents', 'claude', 'codex', '--check')).map(({ check }) => check.ok)).toEqual([true, true]);
});

test('--no-api-key leaves the login to pay, wherever the key is set', async () => {
  const world = new RealWorld('claude');
  const headers = await recordHeaders(world, (url) => world.use(url));
  await world.call(['claude', 'run', '--no-api-key', '--', 'hi']);
  expect([headers[0].authorization, headers[0]['x-api-key']]).toEqual(['Bearer vendor-login', undefined]);
});

test.each([
  ['codex', (url) => ({ env: { OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: 'own-key' } })],
  ['codex', (url) => ({ command: ['codex', '-c', 'model_provider="openai"', '-c', `openai_base_url="${url}/v1"`] })],
  [
    'opencode',
    (url) => ({
      model: 'anthropic/claude-sonnet-5',
      env: { ANTHROPIC_BASE_URL: `${url}/v1`, ANTHROPIC_API_KEY: 'own-key' },
    }),
  ],
  ['qwen', (url) => ({ env: { OPENAI_BASE_URL: `${url}/v1` } })],
  ['gemini', (url) => ({ model: 'gemini-2.5-pro', env: { GOOGLE_GEMINI_BASE_URL: url } })],
  ['codebuddy', (url) => ({ env: { CODEBUDDY_BASE_URL: `${url}/v1` } })],
  ['copilot', (url) => ({ env: { COPILOT_PROVIDER_BASE_URL: `${url}/v1` } })],
])("a profile of %s sends its server none of the user's keys (%#)", async (agent, profileFor) => {
  const world = new RealWorld(agent);
  const usual = await world.model([say('Wrong server.')]);
  const headers = await recordHeaders(world, (url) =>
    world.configure({ agents: { other: { extends: agent, ...profileFor(url) } } }),
  );
  world.write('../home/.codex/auth.json', { OPENAI_API_KEY: 'vendor-stored' });
  world.write('../home/.local/share/opencode/auth.json', { anthropic: { type: 'api', key: 'vendor-stored' } });
  const names = ['ANTHROPIC', 'OPENAI', 'CODEX', 'GEMINI', 'CODEBUDDY', 'COPILOT_PROVIDER'];
  const env = Object.fromEntries(
    [...names.map((name) => `${name}_API_KEY`), 'GH_TOKEN'].map((name) => [name, 'vendor-key']),
  );
  const { json } = await world.call(['other', 'run', '--', 'hi'], { env });
  expect([json.cause, usual.requests, headers.length > 0]).toEqual(['billing', [], true]);
  expect(JSON.stringify(headers)).not.toContain('vendor-');
});

test('an ACP agent that writes under read without asking is stopped, and its change is told', async () => {
  const world = new RealWorld('opencode');
  await world.model([drivers.opencode.write(join(world.cwd, 'a'), 'x'), say('Done.')]);
  world.env.OPENCODE_CONFIG_CONTENT = JSON.stringify({
    ...JSON.parse(world.env.OPENCODE_CONFIG_CONTENT),
    agent: { title: { disable: true } },
  });
  world.configure({ agents: { own: { command: ['opencode', 'acp'], output: 'acp' } } });
  expect(await world.json('own', 'run', '--read-only', '--', 'Try')).toMatchObject({
    cause: 'permission',
    changed_files: ['a'],
  });
});
