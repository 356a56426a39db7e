// The replies, for the OpenAPI document. Each names the main fields, and docs/commands.md has all.
import * as z from 'zod/mini';
import type { ApplyReply, SeveralReply, TaskReply } from '../api/response.js';
import { described } from '../config/shape.js';
import type { Usage } from '../model/usage.js';

/** So that a field which is renamed in a reply does not live on here. */
type FieldsOf<Reply> = { [Key in keyof Reply]?: z.ZodMiniType<Reply[Key]> };

const [text, count, texts] = [z.optional(z.string()), z.optional(z.number()), z.optional(z.array(z.string()))];
const status = z.enum(['queued', 'held', 'running', 'completed', 'failed', 'cancelled', 'skipped']);
const trouble = { error: text, cause: text, detail: text, action: text };
const usage = z.optional(
  z.object({
    input_tokens: count,
    cached_input_tokens: count,
    output_tokens: count,
    cost_usd: count,
  } satisfies FieldsOf<Usage>),
);

export const TASK = z.looseObject({
  ...{ task_id: z.string(), status, held_for: text, ...trouble, result: text, activity: text, idle_ms: count },
  ...{
    agent: text,
    session_id: text,
    duration_ms: count,
    usage,
    changed_files: texts,
    workspace: text,
    warnings: texts,
  },
} satisfies FieldsOf<TaskReply>);

const GROUP = z.looseObject({
  ...{
    group_id: text,
    status,
    counts: z.record(z.string(), z.number()),
    tasks: z.array(TASK),
    omitted: count,
    usage,
    ...trouble,
  },
} satisfies FieldsOf<SeveralReply>);

export const APPLIED = z.looseObject({
  applied: z.boolean(),
  changed_files: texts,
  ...trouble,
} satisfies FieldsOf<ApplyReply>);
export const REFUSAL = z.object({ error: z.string(), detail: z.string(), action: z.string() });
export const TASK_OR_GROUP = z.union([TASK, GROUP]);
export const ROWS = z.array(
  z.extend(TASK, { key: z.string(), project: z.string(), group: text, title: z.string(), after: texts }),
);
export const USAGE = z.looseObject({ tasks: z.number(), counts: GROUP.shape.counts, usage });

export function objectWith(...keys: string[]): z.ZodMiniType {
  return z.looseObject(Object.fromEntries(keys.map((key) => [key, z.unknown()])));
}

/** A mapping that goes into a config as it is, and is checked there. */
export function asTyped(shape: z.ZodMiniType): z.ZodMiniType<Record<string, unknown>> {
  const { $schema: _, ...json } = z.toJSONSchema(shape, { io: 'input', unrepresentable: 'any' });
  return described(z.record(z.string(), z.unknown(), 'takes a JSON object'), 'As in the config', json);
}
