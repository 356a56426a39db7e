import type { ServerResponse } from 'node:http';
import type * as z from 'zod/mini';
import type { Board } from '../board/board.js';
import type { OptionTable, OptionValues } from '../model/option.js';
import type { Catalog } from './catalog.js';
import type { Stream } from './stream.js';

export interface Services {
  root: string;
  project: string;
  catalog: Catalog;
  stream: Stream;
  board: Board;
}

export interface Call<Query, Body> extends Services {
  /** What stands for `:id` in the path. */
  id: string;
  query: Query;
  body: Body;
  /** Fires when the client has gone. */
  signal: AbortSignal;
  response: ServerResponse;
}

/** One endpoint, declared once for the router, the checks and the OpenAPI document. */
export interface Route<Query extends OptionTable = OptionTable, Body = unknown> {
  method: 'get' | 'post' | 'put' | 'delete';
  path: string;
  summary: string;
  query?: Query;
  body?: z.ZodMiniType<Body>;
  /** The schema of its JSON, or the media type of what it writes to `response` itself. */
  reply: z.ZodMiniType | string;
  answer(call: Call<OptionValues<Query>, Body>): unknown;
}

/** Only so that `answer` gets its types. */
export function route<Query extends OptionTable = Record<never, never>, Body = unknown>(
  declared: Route<Query, Body>,
): Route {
  return declared as Route;
}
