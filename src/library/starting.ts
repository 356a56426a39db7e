// The calls that start agents. Each waits for the outcome as its command does, and an abort cancels the work.
import type { DryRun } from '../api/replies.js';
import type { SeveralReply, TaskReply } from '../api/response.js';
import { messageOf, misuse, SubagentError } from '../model/error.js';
import { APPROVE_OPTIONS, RESUME_OPTIONS, REVIEW_OPTIONS, RUN_OPTIONS, SEND_OPTIONS } from '../model/options.js';
import { ID_OPTIONS } from '../model/verb-options.js';
import { call } from './call.js';
import { type Ids, isRecord, type Options, readText } from './options.js';
import type { DryRunReply, Reply } from './replies.js';

type Prompted = { prompt?: string | undefined };

export type RunOptions = Omit<Options<typeof RUN_OPTIONS>, 'plan' | 'dryRun'> &
  Prompted & {
    /** A plan's file, or what such a file would hold. */
    plan?: string | object | undefined;
  };
export type SendOptions = Options<typeof SEND_OPTIONS>;
export type ReviewOptions = Options<typeof REVIEW_OPTIONS> & { focus?: string | undefined };
export type ResumeOptions = Options<typeof RESUME_OPTIONS & typeof ID_OPTIONS>;
export type ApproveOptions = Options<typeof APPROVE_OPTIONS>;

type OfGroup =
  | { plan: string | object }
  | { team: Ids }
  | { each: Ids }
  | { eachLine: string }
  | { agent: readonly [string, string, ...string[]] };
type OfAgent<Name> = { agent?: Name; plan?: undefined; team?: undefined; each?: undefined; eachLine?: undefined };
/** Text that is known only at run time may name several agents. */
type ReplyFrom<Name> = string extends Name ? Reply : Name extends `${string},${string}` ? SeveralReply : TaskReply;
type Wet = { dryRun?: false };

/** Starts a task or a group, and gives its outcome; with `bg`, its state at once. */
export function run(options: RunOptions & { dryRun: true }): Promise<DryRunReply>;
export function run(options: RunOptions & Wet & OfGroup): Promise<SeveralReply>;
export function run<const Name extends string = ''>(
  options: Omit<RunOptions, 'agent'> & Wet & OfAgent<Name>,
): Promise<ReplyFrom<Name>>;
export function run(options: RunOptions & Wet): Promise<Reply>;
export function run(options: RunOptions & { dryRun: boolean | undefined }): Promise<Reply | DryRunReply>;
export async function run(options: RunOptions): Promise<TaskReply | SeveralReply | DryRun> {
  if (!isRecord(options)) throw misuse('run takes one object', "Pass it as in { prompt: 'Explain src/auth.ts' }");
  const { prompt, plan, ...rest } = options;
  const inline = typeof plan === 'object' && plan !== null ? asJson(plan) : undefined;
  return call(RUN_OPTIONS, [{ ...rest, plan: inline ? '-' : plan }], async (_, checked, attendance) =>
    (await import('../api/run.js')).run(readText('prompt', prompt), checked, attendance, { inlinePlan: inline }),
  );
}

function asJson(plan: object): string {
  try {
    return JSON.stringify(plan);
  } catch (error) {
    throw new SubagentError('invalid_plan', `The plan is not plain data: ${messageOf(error)}`, 'Correct the plan');
  }
}

/** A follow-up: a new task in another's session, folder and access. */
export function send(id: string, message: string, options?: SendOptions): Promise<TaskReply>;
export function send(id: string, options: SendOptions & Prompted): Promise<TaskReply>;
export async function send(id: string, second: unknown, third?: SendOptions): Promise<TaskReply | SeveralReply> {
  const { prompt, ...options }: Record<string, unknown> = {
    ...third,
    ...(isRecord(second) ? second : { prompt: second }),
  };
  if (third !== undefined && !isRecord(third))
    throw misuse('The options are not an object', 'Pass them as in { bg: true }');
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
export function resume(ids: Ids, options?: ResumeOptions): Promise<Reply> {
  return call({ ...RESUME_OPTIONS, ...ID_OPTIONS }, [ids, options], async (...checked) =>
    (await import('../api/resume.js')).resume(...checked),
  );
}

/** Starts work that is held for approval. It waits only with `wait`. */
export function approve(ids: Ids, options?: ApproveOptions): Promise<Reply> {
  return call(APPROVE_OPTIONS, [ids, options], async (...checked) =>
    (await import('../api/approve.js')).approve(...checked),
  );
}
