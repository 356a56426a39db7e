import { messageOf } from '../../model/error.js';
import type { Refusal } from '../../server/shapes.js';
import { dropToken, token } from '../state/token.js';

type Method = 'GET' | 'POST' | 'PUT' | 'DELETE';

export class Refused extends Error {
  constructor(readonly refusal: Refusal) {
    super(refusal.detail);
  }
}

export function refusalOf(thrown: unknown): Refusal {
  if (thrown instanceof Refused) return thrown.refusal;
  return {
    error: 'unreachable',
    detail: `The server did not answer: ${messageOf(thrown)}`,
    action: 'Check that `subagent-cli serve` is running',
  };
}

export async function request(method: Method, path: string, body?: object, signal?: AbortSignal): Promise<Response> {
  const sent = token.value;
  const headers = { authorization: `Bearer ${sent}`, ...(body && { 'content-type': 'application/json' }) };
  // Relative, so that a proxy may put the page under a path.
  const response = await fetch(`api/${path}`, { method, headers, body: body && JSON.stringify(body), signal });
  if (response.ok) return response;
  if (response.status === 401) dropToken(sent);
  throw new Refused(await response.json());
}

export async function read<Reply>(path: string, signal?: AbortSignal): Promise<Reply> {
  return (await request('GET', path, undefined, signal)).json();
}

export async function change<Reply>(method: Exclude<Method, 'GET'>, path: string, body?: object): Promise<Reply> {
  return (await request(method, path, body)).json();
}
