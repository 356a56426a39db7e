// The calls that start agents. Each waits for the outcome as its command does, and an abort cancels the work.
import type { DryRun } from '../api/replies.js';
import type { SeveralReply, TaskReply } from '../api/response.js';
import { APPROVE_OPTIONS, RESUME_OPTIONS, REVIEW_OPTIONS, RUN_OPTIONS, SEND_OPTIONS } from '../model/options.js';
import { ID_OPTIONS } from '../model/verb-options.js';
import { call } from './call.js';
import { type Ids, isRecord, misuse, type Options, readText } from './options.js';

type Prompted = { prompt?: string | undefined };

export type RunOptions = Omit<Options<typeof RUN_OPTIONS>, 'plan'> &
  Prompted & {
    /** A plan's file, or what such a file would hold. */
    plan?: string | object | undefined;
  };
export type SendOptions = Options<typeof SEND_OPTIONS>;
export type ReviewOptions = Options<typeof REVIEW_OPTIONS> & { focus?: string | undefined };
export type ResumeOptions = Options<typeof RESUME_OPTIONS & typeof ID_OPTIONS>;
export type ApproveOptions = Options<typeof APPROVE_OPTIONS>;

type OfGroup = { plan: string | object } | { each: Ids } | { eachLine: string };
type OfOneTask = { agent?: string; plan?: undefined; each?: undefined; eachLine?: undefined };
type Wet = { dryRun?: false };

/** Starts a task or a group, and gives its outcome; with `bg`, its state at once. */
export function run(options: RunOptions & { dryRun: true }): Promise<DryRun>;
export function run(
  options: RunOptions & Wet & (OfGroup | { agent: readonly [string, string, ...string[]] | `${string},${string}` }),
): Promise<SeveralReply>;
export function run(options: RunOptions & Wet & OfOneTask): Promise<TaskReply>;
export function run(options: RunOptions & Wet): Promise<TaskReply | SeveralReply>;
export function run(options: RunOptions): Promise<TaskReply | SeveralReply | DryRun>;
export async function run(options: RunOptions): Promise<TaskReply | SeveralReply | DryRun> {
  if (!isRecord(options)) throw misuse('run takes one object', "Pass it as in { prompt: 'Explain src/auth.ts' }");
  const { prompt, plan, ...rest } = options;
  const isInline = typeof plan === 'object' && plan !== null;
  return call(RUN_OPTIONS, [{ ...rest, plan: isInline ? '-' : plan }], async (_, checked, attendance) =>
    (await import('../api/run.js')).run(readText('prompt', prompt), checked, attendance, isInline ? plan : undefined),
  );
}

/** A follow-up: a new task in another's session, folder and access. */
export function send(id: string, message: string, options?: SendOptions): Promise<TaskReply>;
export function send(id: string, options: SendOptions & Prompted): Promise<TaskReply>;
export async function send(id: string, second: unknown, third?: SendOptions): Promise<TaskReply | SeveralReply> {
  const { prompt, ...options } = isRecord(second) ? second : { ...third, prompt: second };
  return call(SEND_OPTIONS, [undefined, options], async (_, checked, attendance) =>
    (await import('../api/send.js')).send(readText('id', id), readText('prompt', prompt), checked, attendance),
  );
}

/** Has several agents review one diff, and merges their findings. */
export async function review(options: ReviewOptions = {}): Promise<SeveralReply> {
  if (!isRecord(options)) throw misuse('review takes one object', "Pass it as in { base: 'main' }");
  const { focus, ...rest } = options;
  return call(REVIEW_OPTIONS, [rest], async (_, checked, attendance) =>
    (await import('../api/review.js')).review(readText('focus', focus), checked, attendance),
  ) as Promise<SeveralReply>;
}

/** Continues held, failed, cancelled and skipped tasks. It waits only with `wait`. */
export function resume(ids: Ids, options?: ResumeOptions): Promise<TaskReply | SeveralReply> {
  return call({ ...RESUME_OPTIONS, ...ID_OPTIONS }, [ids, options], async (...checked) =>
    (await import('../api/resume.js')).resume(...checked),
  );
}

/** Starts work that is held for approval. It waits only with `wait`. */
export function approve(ids: Ids, options?: ApproveOptions): Promise<TaskReply | SeveralReply> {
  return call(APPROVE_OPTIONS, [ids, options], async (...checked) =>
    (await import('../api/approve.js')).approve(...checked),
  );
}
