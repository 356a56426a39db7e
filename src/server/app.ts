import type { HttpBindings } from '@hono/node-server';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { secureHeaders } from 'hono/secure-headers';
import { refusalOf } from '../api/refusal.js';
import { decode } from '../config/decode.js';
import { checkShape } from '../config/shape.js';
import { type ErrorCode, messageOf, misuse, SubagentError } from '../model/error.js';
import { MAX_PLAN_BYTES } from '../model/limits.js';
import { checkOptions } from '../model/option.js';
import { RUN_OPTIONS } from '../model/options.js';
import { checkJson } from '../plans/json-check.js';
import { sameSite, withToken } from './guard.js';
import { openApiOf } from './openapi.js';
import { type Route, route, type Services } from './route.js';
import { ACTION_ROUTES } from './routes/actions.js';
import { BOARD_ROUTES } from './routes/board.js';
import { HOOK_ROUTES } from './routes/hooks.js';
import { MACHINE_ROUTES } from './routes/machine.js';
import { PERSONA_ROUTES } from './routes/personas.js';
import { TASK_ROUTES } from './routes/tasks.js';
import { objectWith } from './schemas.js';
import { Conflict } from './versions.js';

/** The bundler puts in the built dashboard as JSON: by path, each file's type and text. */
declare const DASHBOARD_FILES: string;

type Env = { Bindings: HttpBindings };

const HTTP_STATUS: Partial<Record<ErrorCode, 403 | 404 | 409 | 413 | 500>> = {
  untrusted_config: 403,
  task_not_found: 404,
  task_exists: 409,
  limit_exceeded: 413,
  state_unwritable: 500,
  state_damaged: 500,
  internal_error: 500,
};

const OWN = ["'self'"];
const POLICY = {
  defaultSrc: ["'none'"],
  scriptSrc: OWN,
  styleSrc: OWN,
  connectSrc: OWN,
  imgSrc: OWN,
  baseUri: ["'none'"],
  formAction: ["'none'"],
  frameAncestors: ["'none'"],
};

const ROUTES: Route[] = [
  ...[TASK_ROUTES, ACTION_ROUTES, MACHINE_ROUTES, BOARD_ROUTES, PERSONA_ROUTES, HOOK_ROUTES].flat(),
  route({
    method: 'get',
    path: '/api/openapi.json',
    summary: 'This document',
    reply: objectWith('openapi', 'paths'),
    answer: (): object => openApiOf(ROUTES),
  }),
];

export interface Door {
  token: string;
  hostNames: string[];
  isOnNetwork: boolean;
}

export function newApp(services: Services, { token, hostNames, isOnNetwork }: Door): Hono<Env> {
  const app = new Hono<Env>();
  const tooLarge = (): never => {
    throw new SubagentError('limit_exceeded', 'The body is larger than 20 MB', 'Keep the material in files');
  };
  app.use(sameSite(hostNames, isOnNetwork));
  // The page holds no data, and a browser cannot send a token for it.
  const files: Record<string, [type: string, text: string]> = JSON.parse(DASHBOARD_FILES);
  const headers = secureHeaders({
    contentSecurityPolicy: POLICY,
    strictTransportSecurity: false,
    xFrameOptions: 'DENY',
  });
  for (const [path, [type, text]] of Object.entries(files))
    app.get(path, headers, (context) => context.body(text, 200, { 'content-type': type, 'cache-control': 'no-cache' }));
  app.use(withToken(token), bodyLimit({ maxSize: MAX_PLAN_BYTES, onError: tooLarge }));
  for (const declared of ROUTES)
    app.on(declared.method, declared.path, (context) => answer(declared, context, services));
  app.notFound((context) =>
    context.json({ error: 'not_found', detail: 'There is no such endpoint', action: 'See /api/openapi.json' }, 404),
  );
  app.onError((thrown, context) => {
    if (thrown instanceof Conflict) return context.json(thrown.refusal, 409);
    const refusal = refusalOf(thrown);
    if (!context.env.outgoing.headersSent) return context.json(refusal.toJSON(), HTTP_STATUS[refusal.error] ?? 400);
    context.env.outgoing.destroy();
    return RESPONSE_ALREADY_SENT;
  });
  return app;
}

async function answer(declared: Route, context: Context<Env>, services: Services): Promise<Response> {
  const response = context.env.outgoing;
  const gone = new AbortController();
  response.on('close', () => gone.abort());
  const [query, body] = [queryOf(declared, context), await bodyOf(declared, context)];
  // A stream writes its own response, and may never end.
  if (context.req.method === 'HEAD' && typeof declared.reply === 'string') return context.body(null);
  const reply = await declared.answer({
    ...services,
    id: context.req.param('id') ?? '',
    query,
    body,
    signal: gone.signal,
    response,
  });
  return typeof declared.reply === 'string'
    ? RESPONSE_ALREADY_SENT
    : context.json(reply as object, 200, { 'cache-control': 'no-store' });
}

function queryOf({ query = {} }: Route, context: Context): Record<string, unknown> {
  const given = Object.entries(context.req.query()).map(([key, value = '']) => {
    if (!Object.hasOwn(query, key))
      throw misuse(`There is no parameter ${key}`, `Use ${Object.keys(query).join(', ') || 'none'}`);
    const isSwitch = !query[key]?.value && /^(|1|0|true|false)$/.test(value);
    return [key, isSwitch ? !/0|false/.test(value) : value];
  });
  return checkOptions(query, Object.fromEntries(given), String);
}

async function bodyOf({ body }: Route, context: Context): Promise<unknown> {
  if (!body) return undefined;
  const text = decode(Buffer.from(await context.req.arrayBuffer()), 'The body', 'invalid_usage');
  checkJson(
    text,
    (_, problem) => {
      throw misuse(`In the body, ${problem}`, 'Correct the body');
    },
    (_, problem) => {
      throw new SubagentError('limit_exceeded', `In the body, ${problem}`, 'Send it in several parts');
    },
  );
  let given: unknown;
  try {
    given = JSON.parse(text.trim() || '{}');
  } catch (error) {
    throw misuse(`The body is not JSON: ${messageOf(error).replace(/,? (\.\.\.)?".*/s, '')}`, 'Correct the body');
  }
  return checkShape(body, given, Object.keys(RUN_OPTIONS), (keys, problem) =>
    misuse(`${keys.join('.') || 'The body'} ${problem}`, 'See /api/openapi.json'),
  );
}
