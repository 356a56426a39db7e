// The calls about work that has been started, and about the machine.
import type { AgentReply, CleanupReply, PersonaReply, UndoReply, UsageReply } from '../api/replies.js';
import type { ApplyReply, SeveralReply, TaskReply } from '../api/response.js';
import { APPLY_OPTIONS } from '../model/options.js';
import * as tables from '../model/verb-options.js';
import { call } from './call.js';
import type { Ids, Options } from './options.js';

export type StatusOptions = Options<typeof tables.STATUS_OPTIONS>;
export type WaitOptions = Options<typeof tables.WAIT_OPTIONS>;
export type ResultOptions = Options<typeof tables.RESULT_OPTIONS>;
export type CancelOptions = Options<typeof tables.CANCEL_OPTIONS>;
export type ApplyOptions = Options<typeof APPLY_OPTIONS>;
export type CleanupOptions = Options<typeof tables.CLEANUP_OPTIONS>;
export type AgentsOptions = Options<typeof tables.AGENTS_OPTIONS>;
export type UsageOptions = Options<typeof tables.USAGE_OPTIONS>;

/** For an id, which may be a task's or a group's. Only a group's reply has `tasks`. */
export type Reply =
  | (TaskReply & { [Key in Exclude<keyof SeveralReply, keyof TaskReply>]?: undefined })
  | (SeveralReply & { [Key in Exclude<keyof TaskReply, keyof SeveralReply>]?: undefined });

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
export function apply(ids: Ids, options?: ApplyOptions): Promise<ApplyReply>;
export function apply(ids: Ids | undefined, options?: ApplyOptions): Promise<ApplyReply | UndoReply> {
  return call(APPLY_OPTIONS, [ids, options], async (...checked) => (await import('../api/apply.js')).apply(...checked));
}

/** Removes finished tasks. */
export function cleanup(ids?: Ids | CleanupOptions, options?: CleanupOptions): Promise<CleanupReply> {
  return call(tables.CLEANUP_OPTIONS, [ids, options], async (named, checked) =>
    (await import('../api/cleanup.js')).cleanup(named, checked),
  );
}

/** Which agents are installed, and what each supports. */
export function agents(options: AgentsOptions & { personas: true }): Promise<PersonaReply[]>;
export function agents(names?: Ids | AgentsOptions, options?: AgentsOptions): Promise<AgentReply[]>;
export function agents(names?: Ids | AgentsOptions, options?: AgentsOptions): Promise<AgentReply[] | PersonaReply[]> {
  return call(tables.AGENTS_OPTIONS, [names, options], async (named, checked) =>
    (await import('../api/agents.js')).agents(named, checked),
  );
}

/** This project's tasks, outcomes, tokens and cost. */
export function usage(options?: UsageOptions): Promise<UsageReply> {
  return call(tables.USAGE_OPTIONS, [undefined, options], async (_, checked) =>
    (await import('../api/usage.js')).usage(checked),
  );
}
