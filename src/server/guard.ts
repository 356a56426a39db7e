import { createHash, timingSafeEqual } from 'node:crypto';
import { isIP } from 'node:net';
import type { MiddlewareHandler } from 'hono';
import { bestEffort } from '../os/files.js';
import type { Refusal } from './shapes.js';

const LOOPBACK = ['127.0.0.1', 'localhost', '[::1]'];

/**
 * A page on another site can make a browser call us, also under a name of its own that it points at this machine.
 * `names` are those that the user has allowed. A port may be any, as a tunnel changes it.
 */
export function sameSite(names: string[], isOnNetwork: boolean): MiddlewareHandler {
  return async (context, next) => {
    const [host = '', origin] = [
      context.req.header('host')?.toLowerCase(),
      context.req.header('origin')?.toLowerCase(),
    ];
    const name = host.replace(/:\d+$/, '');
    const isKnown = [...LOOPBACK, ...names].includes(name) || (isOnNetwork && isIP(name.replace(/^\[|\]$/g, '')) > 0);
    if (isKnown && (origin === undefined || bestEffort(() => new URL(origin).host) === host)) return next();
    const refusal: Refusal = isKnown
      ? {
          error: 'forbidden',
          detail: 'The request comes from a page on another site',
          action: 'Use the dashboard, or no browser',
        }
      : {
          error: 'forbidden',
          detail: 'The Host is not this server',
          action: 'If that name is yours, serve with --allow-host NAME',
        };
    return context.json(refusal, 403);
  };
}

export function withToken(token: string): MiddlewareHandler {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  return async (context, next) => {
    const [, given = ''] = /^Bearer +(\S+)$/i.exec(context.req.header('authorization') ?? '') ?? [];
    if (timingSafeEqual(digest(given), digest(token))) return next();
    const action = 'Send `Authorization: Bearer TOKEN`, with the token that `serve` printed';
    return context.json({ error: 'unauthorized', detail: 'The token is missing or wrong', action }, 401, {
      'www-authenticate': 'Bearer',
    });
  };
}
