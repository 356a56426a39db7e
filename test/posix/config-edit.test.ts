import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { serving } from '../support/server.js';
import { StandInWorld } from '../support/world.js';

async function servingConfig(config) {
  const world = new StandInWorld();
  world.configure(typeof config === 'string' ? config : JSON.stringify(config));
  const server = await serving(world);
  const put = async () => `PUT /api/hooks?version=${(await server.json('/api/hooks')).versions.user}`;
  return { ...server, put, saved: () => parse(world.read('config.yaml', world.home), { merge: true }) };
}

const keyed = (name) => ({ on: 'held', url: `http://${name}.test`, headers: { Authorization: `SECRET_${name}` } });
const bot = (token, chat_id = 5) => ({ on: 'held', telegram: { token, chat_id } });

test('a masked value goes back only to where it went, and only if that is beyond doubt', async () => {
  const hooks = [keyed('a'), keyed('b'), bot('1:SECRET'), bot('2:SECRET')];
  const { api, json, put, saved } = await servingConfig({ hooks });
  const [a, b, , second] = (await json('/api/hooks')).user;
  for (const hook of [
    { ...a, url: 'http://c.test' },
    bot('[masked]'),
    bot(second.telegram.token, 6),
    { ...second, telegram: { ...second.telegram, api_url: 'http://c.test' } },
  ])
    expect((await api(await put(), [hook])).status).toBe(400);
  expect(saved().hooks).toEqual(hooks);
  await json(await put(), [{ ...b, on: 'failed' }, { on: 'held', run: 'x' }, second]);
  expect(saved().hooks).toEqual([{ ...keyed('b'), on: 'failed' }, { on: 'held', run: 'x' }, bot('2:SECRET')]);
});

test("a URL's path and query are not shown, and not lost", async () => {
  const urls = [
    'http://a.test/SECRET1',
    'http://a.test/SECRET2',
    'http://a.test?k=SECRET',
    `\${BASE}/SECRET`,
    `\${URL}`,
  ];
  const hooks = urls.map((url) => ({ on: 'held', url }));
  const { api, json, put, saved } = await servingConfig({ hooks });
  const { user } = await json('/api/hooks');
  expect(JSON.stringify(user)).not.toContain('SECRET');
  expect([user[0].url, user[4].url]).toEqual([expect.stringMatching(/^http:\/\/a.test\/\[masked:\w+\]$/), urls[4]]);
  expect((await api(await put(), [{ on: 'held', url: user[0].url.replace('a.test', 'b.test') }])).status).toBe(400);
  await json(await put(), user);
  expect(saved().hooks).toEqual(hooks);
  await json(await put(), user.slice(1));
  expect(saved().hooks).toEqual(hooks.slice(1));
});

test('entries that share an anchor are edited one by one, and keep their keys', async () => {
  const { json, saved } = await servingConfig(
    'board:\n  a: &base { prompt: x, paused: true, env: { MY_API_KEY: sk-0123456789abcdef } }\n  b: { <<: *base }\n',
  );
  const { a } = saved().board;
  const { entry, version } = await json('POST /api/board/b/unpause');
  await json(`PUT /api/board/b?version=${version}`, { ...entry, prompt: 'y' });
  expect(saved().board).toEqual({ a, b: { prompt: 'y', env: a.env } });
});

test('a status that does not exist is refused', async () => {
  const { api } = await servingConfig({});
  expect((await api('/api/tasks?status=runing')).status).toBe(400);
  expect((await api('/api/tasks?status=Running,held')).status).toBe(200);
});
