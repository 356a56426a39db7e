import type { DryRun, Step } from '../api/replies.js';
import type { SeveralReply, TaskReply } from '../api/response.js';

/** One of the two, where the other's fields can be asked for, and are undefined. */
type Either<A, B> =
  (A & { [Key in Exclude<keyof B, keyof A>]?: undefined }) | (B & { [Key in Exclude<keyof A, keyof B>]?: undefined });

/** About a task or a group. Only a group's has `tasks`, and only a task's has `task_id`. */
export type Reply = Either<TaskReply, SeveralReply>;

export type DryRunReply = Either<Step, Exclude<DryRun, Step>>;
