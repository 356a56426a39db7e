import type { AgentReply, CleanupReply, PersonaReply, UndoReply, UsageReply, WorkerReply } from '../api/replies.js';
import type { ApplyReply, SeveralReply, TaskReply } from '../api/response.js';
import { APPLY_OPTIONS } from '../model/options.js';
import * as tables from '../model/verb-options.js';
import { type Ids, type Options } from './options.js';
import type { Reply } from './replies.js';
export type StatusOptions = Options<typeof tables.STATUS_OPTIONS>;
export type WaitOptions = Options<typeof tables.WAIT_OPTIONS>;
export type ResultOptions = Options<typeof tables.RESULT_OPTIONS>;
export type CancelOptions = Options<typeof tables.CANCEL_OPTIONS>;
export type ApplyOptions = Omit<Options<typeof APPLY_OPTIONS>, 'undo'>;
export type CleanupOptions = Options<typeof tables.CLEANUP_OPTIONS>;
export type AgentsOptions = Omit<Options<typeof tables.AGENTS_OPTIONS>, 'personas'>;
type ForAgents = AgentsOptions & {
    personas?: false;
    queue?: undefined;
};
export type UsageOptions = Options<typeof tables.USAGE_OPTIONS>;
/** One id: that task or group, without the answer. Otherwise a list; with no id, this project's latest. */
export declare function status(id: string, options?: StatusOptions): Promise<Reply>;
export declare function status(ids?: readonly string[], options?: StatusOptions): Promise<TaskReply[]>;
export declare function status(options: StatusOptions & {
    taskId?: undefined;
}): Promise<TaskReply[]>;
/** Waits for tasks and gives their answers. An abort or a `timeout` ends the wait, and the work goes on. */
export declare function wait(ids?: Ids | WaitOptions, options?: WaitOptions): Promise<SeveralReply>;
/** The outcome and the whole answer, without waiting. */
export declare function result(ids: Ids, options?: ResultOptions): Promise<Reply>;
/** Stops tasks and all that they started. */
export declare function cancel(ids: Ids | CancelOptions, options?: CancelOptions): Promise<Reply>;
/** Lands the changes of worktrees, all or nothing. A conflict is a reply with `applied: false`. */
export declare function apply(ids: Ids | undefined, options: ApplyOptions & {
    undo: true;
}): Promise<UndoReply>;
export declare function apply(ids: Ids, options?: ApplyOptions & {
    undo?: false;
}): Promise<ApplyReply>;
/** Removes finished tasks. */
export declare function cleanup(...given: [ids?: Ids | CleanupOptions, options?: CleanupOptions]): Promise<CleanupReply>;
/** Which agents are installed, and what each supports. */
export declare function agents(options: {
    queue: string;
    signal?: AbortSignal;
}): Promise<WorkerReply[]>;
export declare function agents(options: AgentsOptions & {
    personas: true;
}): Promise<PersonaReply[]>;
export declare function agents(names?: Ids | ForAgents, options?: ForAgents): Promise<AgentReply[]>;
/** This project's tasks, outcomes, tokens and cost. */
export declare function usage(options?: UsageOptions): Promise<UsageReply>;
export {};
