// The commands that change tasks. A body has a command's options, in snake_case.
import * as z from 'zod/mini';
import { apply } from '../../api/apply.js';
import { approve } from '../../api/approve.js';
import { cancel } from '../../api/cancel.js';
import type { Response } from '../../api/response.js';
import { resume } from '../../api/resume.js';
import { run } from '../../api/run.js';
import { send } from '../../api/send.js';
import { field, fields } from '../../config/shape.js';
import { misuse } from '../../model/error.js';
import { defined, without } from '../../model/merge.js';
import type { OptionTable, OptionValues } from '../../model/option.js';
import { APPLY_OPTIONS, APPROVE_OPTIONS, RESUME_OPTIONS, RUN_OPTIONS, SEND_OPTIONS } from '../../model/options.js';
import { CANCEL_OPTIONS } from '../../model/verb-options.js';
import { AGENTS, ENV } from '../../plans/shape.js';
import { type Route, route } from '../route.js';
import { APPLIED, TASK_OR_GROUP } from '../schemas.js';

const PROMPT = z.optional(z.string('takes text'));
const NOT_HERE = ['task_id', 'agent', 'all'];

function bodyOf<Table extends OptionTable, More extends z.core.$ZodLooseShape>(table: Table, more: More) {
  const shape = { ...fields(table), ...('env' in table && { env: z.optional(field(ENV)) }), ...more };
  return z.strictObject(shape, 'takes a JSON object') as z.ZodMiniType as z.ZodMiniType<
    OptionValues<Table> & z.infer<z.ZodMiniObject<More>>
  >;
}

/** The server's stdin is nobody's. */
function checked<Options extends object>(options: Options): Options {
  const [key] = Object.entries(options).find(([, value]) => [value].flat().includes('-')) ?? [];
  if (key) throw misuse(`${key} cannot be stdin here`, 'Put the text in the body');
  return defined(options);
}

/** Only an answer that was waited for counts as read. */
async function replyOf(work: Promise<Response<unknown>>): Promise<unknown> {
  const { reply, onDelivered } = await work;
  onDelivered?.();
  return reply;
}

export const ACTION_ROUTES: Route[] = [
  route({
    method: 'post',
    path: '/api/tasks',
    summary: 'As `run`. It answers at once, unless `bg` is false. `plan` is a file, or the plan itself',
    body: bodyOf(without(RUN_OPTIONS, ['plan']), {
      prompt: PROMPT,
      agent: z.optional(field(AGENTS)),
      plan: z.optional(
        z.union([z.string(), z.array(z.unknown()), z.record(z.string(), z.unknown())], 'takes a file or a plan'),
      ),
    }),
    reply: TASK_OR_GROUP,
    answer({ body, signal }) {
      const { prompt, plan, ...options } = body as OptionValues<typeof RUN_OPTIONS> & {
        prompt?: string;
        plan?: unknown;
      };
      const inlinePlan = typeof plan === 'object' ? JSON.stringify(plan) : undefined;
      const given = checked({ ...options, plan: inlinePlan ? 'The plan' : plan });
      return replyOf(run(prompt, { bg: true, ...given }, { signal }, { inlinePlan }));
    },
  }),
  route({
    method: 'post',
    path: '/api/tasks/:id/send',
    summary: 'As `send`, with the text as `prompt` or `message`. It answers at once, unless `bg` is false',
    body: bodyOf(SEND_OPTIONS, { prompt: PROMPT, message: PROMPT }),
    reply: TASK_OR_GROUP,
    answer: ({ id, body: { prompt, message, ...options }, signal }) =>
      replyOf(send(id, prompt ?? message, { bg: true, ...checked(options) }, { signal, isElsewhere: true })),
  }),
  route({
    method: 'post',
    path: '/api/tasks/:id/cancel',
    summary: 'As `cancel`',
    body: bodyOf(without(CANCEL_OPTIONS, NOT_HERE), {}),
    reply: TASK_OR_GROUP,
    // Whoever started it may be waiting for it elsewhere, so it stays unread.
    answer: async ({ id, body }) => (await cancel([id], checked(body))).reply,
  }),
  route({
    method: 'post',
    path: '/api/tasks/:id/resume',
    summary: "As `resume`, with the server's environment",
    body: bodyOf(RESUME_OPTIONS, {}),
    reply: TASK_OR_GROUP,
    answer: ({ id, body, signal }) => replyOf(resume([id], checked(body), { signal })),
  }),
  route({
    method: 'post',
    path: '/api/tasks/:id/approve',
    summary: 'As `approve`',
    body: bodyOf(without(APPROVE_OPTIONS, NOT_HERE), {}),
    reply: TASK_OR_GROUP,
    answer: ({ id, body, signal }) => replyOf(approve([id], checked(body), { signal })),
  }),
  route({
    method: 'post',
    path: '/api/tasks/:id/apply',
    summary: 'As `apply`. A conflict is an answer, with `applied` false',
    body: bodyOf(without(APPLY_OPTIONS, NOT_HERE), {}),
    reply: APPLIED,
    answer: ({ id, body }) => replyOf(apply([id], checked(body), { isElsewhere: true })),
  }),
];
