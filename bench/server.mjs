// `serve` with a long history: its start, its list, its page, and its stream to many clients. It needs Chromium. Linux only.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { measurePage } from './page.mjs';
import { bundle, elapsed, median, newRoot, peakMb, settings } from './support.mjs';

const { tasks } = settings({ tasks: 10_000 });
const root = newRoot();
const options = { cwd: join(root, 'work'), env: { PATH: '/usr/bin:/bin', HOME: root, SUBAGENT_HOME: root } };
const cli = (...args) => spawn(process.execPath, [bundle, ...args], options);
const items = (count) => {
  writeFileSync(join(root, 'items'), Array.from({ length: count }, (_, item) => `${item}\n`).join(''));
  return ['run', '--agent', 'trivial', '--each-line', join(root, 'items'), '--', 'Look at item {item}'];
};

let server;
try {
  mkdirSync(options.cwd);
  writeFileSync(join(root, 'config.yaml'), 'agents:\n  trivial: { command: [echo, ok] }\n');
  execFileSync(process.execPath, [bundle, ...items(tasks)], options);
  const bares = [];
  for (let run = 0; run < 9; run++) bares.push(await elapsed(() => execFileSync(process.execPath, ['-e', '0'])));
  const bare = median(bares);
  const startedAt = performance.now();
  server = cli('serve', '--port', '0');
  const { url, token, dashboard } = JSON.parse((await once(server.stdout, 'data'))[0]);
  const headers = { authorization: `Bearer ${token}` };
  const call = async (path, body) =>
    (await fetch(url + path, { headers, ...(body && { method: 'POST', body: JSON.stringify(body) }) })).json();
  const show = (what, ms) => console.log(`${what}: ${ms.toFixed(1)} ms (${(ms / bare).toFixed(2)}x node -e 0)`);
  await call('/api/tasks');
  show('From its start to the first list', performance.now() - startedAt);
  while ((await call('/api/health')).loading) await sleep(20);
  show('To having read all tasks', performance.now() - startedAt);
  const [{ key }] = await call('/api/tasks');
  for (const path of ['tasks', `tasks/${key}`, 'tasks?q=item+77', 'health', 'usage?by=day', 'events', 'events?q=77']) {
    const times = [];
    for (let run = 0; run < 31; run++) times.push(await elapsed(() => call(`/api/${path}`)));
    show(`GET /api/${path.replace(key, 'ID')}`, median(times));
  }

  await once(cli('run', '--agent', 'trivial', '--', 'The latest'), 'exit');
  await measurePage(dashboard, 'The latest', async (prompt) => {
    await once(cli('run', '--agent', 'trivial', '--', prompt), 'exit');
    return Date.parse((await call('/api/tasks'))[0].created_at);
  });

  const clients = await Promise.all(
    Array.from({ length: 100 }, async () =>
      (await once(get(`${url}/api/stream`, { headers }), 'response'))[0].on('error', () => {}),
    ),
  );
  const [stalled, watcher] = clients;
  for (const client of clients) if (client !== stalled) client.resume();
  const lags = new Map();
  watcher.on('data', (chunk) => {
    for (const [, id, at] of String(chunk).matchAll(/"key":"(\w+)"[^\n]*"finished_at":"(.*?)"/g))
      if (!lags.has(id)) lags.set(id, Date.now() - Date.parse(at));
  });
  for (let run = 0; run < 21; run++) await once(cli('run', '--agent', 'trivial', '--', 'hi'), 'exit');
  await sleep(300);
  console.log(
    `From a task's end to its event: ${median([...lags.values()])} ms, at worst ${Math.max(...lags.values())} ms`,
  );
  await once(cli(...items(3000)), 'exit');
  const peak = peakMb(server.pid);
  console.log(`Peak RSS, after 3,000 more tasks to 100 clients of which one stalls: ${peak.toFixed(0)} MB`);
  for (const client of clients) client.destroy();
} finally {
  server?.kill();
  rmSync(root, { recursive: true, force: true, maxRetries: 5 });
}
