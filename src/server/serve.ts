import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { createAdaptorServer } from '@hono/node-server';
import { currentProject } from '../api/select.js';
import type { Board } from '../board/board.js';
import { stampOf } from '../board/columns.js';
import { loadSetup, warningsOf } from '../config/load.js';
import { hasCode, messageOf, misuse } from '../model/error.js';
import type { ServeOptions } from '../model/verb-options.js';
import { keepHeapSmall } from '../os/heap.js';
import { newApp } from './app.js';
import { Catalog } from './catalog.js';
import type { Services } from './route.js';
import { Stream } from './stream.js';

const USUAL_PORT = 4501;
const [WATCHED_TICK_MS, UNWATCHED_TICK_MS, PING_MS] = [50, 500, 15_000];
const LEAST_TOKEN_CHARS = 16;

export interface Address {
  url: string;
  token: string;
  dashboard: string;
  warnings?: string[];
}

/** Serves and keeps the board going until the signal. Tasks have supervisors of their own, and go on. */
export async function serve(
  board: Board,
  options: ServeOptions & { token?: string },
  onReady: (address: Address) => void,
  signal: AbortSignal,
): Promise<void> {
  const { host = '127.0.0.1', allow_host = [], token = randomBytes(24).toString('base64url') } = options;
  if (!/^[\w.~+/=-]+$/.test(token) || token.length < LEAST_TOKEN_CHARS)
    throw misuse('SUBAGENT_TOKEN is not 16 or more letters and digits', 'Unset it, and a token is made for each start');
  keepHeapSmall();
  await board.entries();
  const [stream, project] = [new Stream(), currentProject()];
  const services = { root: board.root, project, stream, board, catalog: new Catalog(project, stream.tell) };
  const isOnNetwork = !/^(127\.|::1$|localhost$)/.test(host);
  const name = ['0.0.0.0', '::'].includes(host) ? '127.0.0.1' : host.includes(':') ? `[${host}]` : host;
  const hostNames = [name, ...allow_host].map((one) => one.toLowerCase());
  const server = createAdaptorServer({ fetch: newApp(services, { token, hostNames, isOnNetwork }).fetch }) as Server;
  await listen(server, host, options.port);
  const url = `http://${name}:${(server.address() as AddressInfo).port}`;
  const warnings = warningsOf(await loadSetup(board.root));
  if (isOnNetwork)
    warnings.push('This is plain HTTP, and whoever sees the token can run commands as you. Prefer an SSH tunnel');
  // A browser sends no fragment, so the token gets into no log.
  onReady({ url, token, dashboard: `${url}/#token=${token}`, warnings: warnings.length > 0 ? warnings : undefined });
  const ping = setInterval(() => stream.ping(), PING_MS);
  await Promise.race([Promise.all([board.keepGoing(signal), watch(services, signal)]), once(signal, 'abort')]);
  clearInterval(ping);
  server.close().closeAllConnections();
}

async function listen(server: Server, host: string, port: number | undefined): Promise<void> {
  try {
    await once(server.listen(port ?? USUAL_PORT, host), 'listening');
  } catch (error) {
    if (port === undefined && hasCode(error, 'EADDRINUSE')) return listen(server, host, 0);
    throw misuse(
      `It cannot listen there: ${messageOf(error)}`,
      'Choose another --port or --host; --port 0 takes a free one',
    );
  }
}

async function watch({ catalog, stream, board }: Services, signal: AbortSignal): Promise<void> {
  for (let boardStamp: string | undefined, idleMs = UNWATCHED_TICK_MS; !signal.aborted; idleMs += WATCHED_TICK_MS) {
    if (stream.hasClients || catalog.isLoading || idleMs >= UNWATCHED_TICK_MS) {
      idleMs = 0;
      await catalog.refresh().catch(() => {});
      const stamp = await board
        .entries()
        .then((entries) => entries.map(stampOf).join())
        .catch(messageOf);
      if (stamp !== (boardStamp ?? stamp)) stream.boardChanged();
      boardStamp = stamp;
    }
    await (catalog.isLoading ? catalog.catchUp(2 * WATCHED_TICK_MS) : sleep(WATCHED_TICK_MS));
  }
}
