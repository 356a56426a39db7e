// The calls about work that has been started, and about the machine.

import type { AgentReply, CleanupReply, PersonaReply, UndoReply, UsageReply, WorkerReply } from '../api/replies.js';
import type { ApplyReply, SeveralReply, TaskReply } from '../api/response.js';
import { misuse } from '../model/error.js';
import { APPLY_OPTIONS } from '../model/options.js';
import * as tables from '../model/verb-options.js';
import { call } from './call.js';
import { type Ids, isRecord, type Options } from './options.js';
import type { Reply } from './replies.js';

export type StatusOptions = Options<typeof tables.STATUS_OPTIONS>;
export type WaitOptions = Options<typeof tables.WAIT_OPTIONS>;
export type ResultOptions = Options<typeof tables.RESULT_OPTIONS>;
export type CancelOptions = Options<typeof tables.CANCEL_OPTIONS>;
export type ApplyOptions = Omit<Options<typeof APPLY_OPTIONS>, 'undo'>;
export type CleanupOptions = Options<typeof tables.CLEANUP_OPTIONS>;
export type AgentsOptions = Omit<Options<typeof tables.AGENTS_OPTIONS>, 'personas'>;
type ForAgents = AgentsOptions & { personas?: false; queue?: undefined };
export type UsageOptions = Options<typeof tables.USAGE_OPTIONS>;

/** One id: that task or group, without the answer. Otherwise a list; with no id, this project's latest. */
export function status(id: string, options?: StatusOptions): Promise<Reply>;
export function status(ids?: readonly string[], options?: StatusOptions): Promise<TaskReply[]>;
export function status(options: StatusOptions & { taskId?: undefined }): Promise<TaskReply[]>;
export function status(ids?: Ids | StatusOptions, options?: StatusOptions): Promise<Reply | TaskReply[]> {
  // A list gives a list, also where it happens to hold one id.
  const isList = Array.isArray(ids);
  return call(tables.STATUS_OPTIONS, [ids, options], async (named, checked) =>
    (await import('../api/status.js')).status(named, checked, isList),
  );
}

/** Waits for tasks and gives their answers. An abort or a `timeout` ends the wait, and the work goes on. */
export function wait(ids?: Ids | WaitOptions, options?: WaitOptions): Promise<SeveralReply> {
  return call(tables.WAIT_OPTIONS, [ids, options], async (...checked) =>
    (await import('../api/wait.js')).wait(...checked),
  );
}

/** The outcome and the whole answer, without waiting. */
export function result(ids: Ids, options?: ResultOptions): Promise<Reply> {
  return call(tables.RESULT_OPTIONS, [ids, options], async (named, checked) =>
    (await import('../api/result.js')).result(named, checked),
  );
}

/** Stops tasks and all that they started. */
export function cancel(ids: Ids | CancelOptions, options?: CancelOptions): Promise<Reply> {
  return call(tables.CANCEL_OPTIONS, [ids, options], async (named, checked) =>
    (await import('../api/cancel.js')).cancel(named, checked),
  );
}

/** Lands the changes of worktrees, all or nothing. A conflict is a reply with `applied: false`. */
export function apply(ids: Ids | undefined, options: ApplyOptions & { undo: true }): Promise<UndoReply>;
export function apply(ids: Ids, options?: ApplyOptions & { undo?: false }): Promise<ApplyReply>;
export function apply(ids: Ids | undefined, options?: ApplyOptions): Promise<ApplyReply | UndoReply> {
  return call(APPLY_OPTIONS, [ids, options], async (...checked) => (await import('../api/apply.js')).apply(...checked));
}

/** Removes finished tasks. */
export async function cleanup(...given: [ids?: Ids | CleanupOptions, options?: CleanupOptions]): Promise<CleanupReply> {
  const [ids, options] = given;
  // A group's reply has no `task_id`, and with no id all tasks would go.
  const isLost = ids === undefined ? given.length > 0 : isRecord(ids) && 'taskId' in ids && ids.taskId === undefined;
  if (isLost) throw misuse('The id is undefined', 'Pass a task_id or a group_id; or, for all tasks, only the options');
  return call(tables.CLEANUP_OPTIONS, [ids, options], async (named, checked) =>
    (await import('../api/cleanup.js')).cleanup(named, checked),
  );
}

/** Which agents are installed, and what each supports. */
export function agents(options: { queue: string; signal?: AbortSignal }): Promise<WorkerReply[]>;
export function agents(options: AgentsOptions & { personas: true }): Promise<PersonaReply[]>;
export function agents(names?: Ids | ForAgents, options?: ForAgents): Promise<AgentReply[]>;
export function agents(
  names?: Ids | AgentsOptions,
  options?: AgentsOptions,
): Promise<AgentReply[] | PersonaReply[] | WorkerReply[]> {
  return call(tables.AGENTS_OPTIONS, [names, options], async (...checked) =>
    (await import('../api/agents.js')).agents(...checked),
  );
}

/** This project's tasks, outcomes, tokens and cost. */
export function usage(options?: UsageOptions): Promise<UsageReply> {
  return call(tables.USAGE_OPTIONS, [undefined, options], async (_, checked) =>
    (await import('../api/usage.js')).usage(checked),
  );
}
