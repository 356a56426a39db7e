// Which login git uses for a remote, and where that login ends up.
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { talkTo } from '../../src/remote/git.js';

test("git takes the user's own login before gh's, and gh's is not stored by the user's helper", async () => {
  const home = mkdtempSync(join(tmpdir(), 'login-'));
  const logins = new Set();
  const server = createServer(({ headers: { authorization } }, response) => {
    if (authorization) logins.add(atob(authorization.replace('Basic ', '')));
    response.writeHead(authorization ? 200 : 401, { 'www-authenticate': 'Basic realm="git"' }).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close().closeAllConnections();
    vi.unstubAllEnvs();
    rmSync(home, { recursive: true });
  });
  const [host, stored] = [`127.0.0.1:${server.address().port}`, join(home, '.git-credentials')];
  writeFileSync(join(home, 'gh'), '#!/bin/sh\necho username=gh; echo password=token\n', { mode: 0o755 });
  writeFileSync(join(home, '.gitconfig'), '[credential]\nhelper = store\n');
  const env = { HOME: home, XDG_CONFIG_HOME: home, GIT_CONFIG_NOSYSTEM: '1', no_proxy: '127.0.0.1' };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  vi.stubEnv('PATH', home + delimiter + process.env.PATH);
  const list = () => talkTo({ url: `http://${host}/shop.git`, id: 'shop' }, home, ['ls-remote'], []);

  writeFileSync(stored, '');
  await list();
  expect([[...logins], readFileSync(stored, 'utf8')]).toEqual([['gh:token'], '']);
  logins.clear();
  writeFileSync(stored, `http://me:mine@${host}\n`);
  await list();
  expect([...logins]).toEqual(['me:mine']);
});
