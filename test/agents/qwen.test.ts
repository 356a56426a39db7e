import { expect, test } from 'vitest';
import { offered, testGuarded } from '../support/guarded-suite.js';
import { httpError, say } from '../support/model-server.mjs';
import { testAccess, testTasks } from '../support/real-suite.js';
import { RealWorld } from '../support/real-world.js';

testTasks('qwen');
testAccess('qwen');
testGuarded('qwen');

test('under read it has only tools that read, and those granted', async () => {
  const world = new RealWorld('qwen');
  const model = await world.model([say('Done.')]);
  await world.cli('qwen', 'run', '--permission-mode', 'plan', '--allowed-tools', 'WebFetch', '--', 'hi');
  await world.cli('qwen', 'run', '--tools', 'Read', '--', 'hi');
  expect(model.requests.map(offered)).toEqual([
    ['glob', 'grep_search', 'read_file', 'web_fetch', 'zoom_image'],
    ['read_file'],
  ]);
});

test("refuses read where it would rewrite the project's settings", async () => {
  const world = new RealWorld('qwen');
  await world.model([say('Done.')]);
  world.repository({ '.qwen/settings.json': '{}' });
  expect((await world.cli('qwen', 'run', '--read-only', '--', 'hi')).json.error).toBe('unsupported');
  expect((await world.json('qwen', 'run', '--', 'hi')).changed_files).toEqual(['.qwen/settings.json']);
  expect((await world.json('qwen', 'run', '--read-only', '--', 'hi')).status).toBe('completed');
});

test('turns to the fallback model', async () => {
  const world = new RealWorld('qwen');
  const model = await world.model([...Array(7).fill(httpError(429, 'Slow down')), say('Done.')]);
  world.write('../home/.qwen/settings.json', {
    model: { generationConfig: { maxRetries: 0 } },
    modelProviders: { openai: [{ id: 'other', baseUrl: `${model.url}/v1`, envKey: 'OPENAI_API_KEY' }] },
  });
  expect((await world.json('qwen', 'run', '-m', 'first', '--fallback-model', 'other', '--', 'hi')).result).toBe(
    'Done.',
  );
  expect(model.requests.at(-1).model).toBe('other');
});

// It gives up by itself on a port that `fetch` forbids, but retries one that refuses for minutes.
