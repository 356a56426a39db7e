import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { deliver } from '../../src/hooks/deliver.js';

const EVENT = { event: 'failed', task_id: 't1', agent: 'codex', prompt: 'Fix it' };
const OUTLASTS = { kind: 'broken', detail: expect.stringMatching(/rate limit outlasts.*HTTP 429/) };

test.each([
  ["Telegram's short pause", {}, { parameters: { retry_after: 0.05 } }, 2500, { kind: 'accepted' }],
  ["Telegram's long pause", {}, { parameters: { retry_after: 41 } }, 30_000, OUTLASTS],
  ['a date', { 'retry-after': new Date(Date.now() + 3_600_000).toUTCString() }, {}, 30_000, OUTLASTS],
])('a 429 with %s', async (_, headers, body, timeout, delivery) => {
  const statuses = [429, 200];
  const server = createServer((_, response) => response.writeHead(statuses.shift(), headers).end(JSON.stringify(body)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const telegram = { token: '1:dummy', chat_id: '5', api_url: `http://127.0.0.1:${server.address().port}` };
  expect(await deliver({ telegram, timeout }, '.', EVENT)).toEqual(delivery);
});
