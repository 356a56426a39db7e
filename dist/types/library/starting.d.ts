import type { SeveralReply, TaskReply } from '../api/response.js';
import { APPROVE_OPTIONS, RESUME_OPTIONS, REVIEW_OPTIONS, RUN_OPTIONS, SEND_OPTIONS } from '../model/options.js';
import { ID_OPTIONS } from '../model/verb-options.js';
import { type Ids, type Options } from './options.js';
import type { DryRunReply, Reply } from './replies.js';
type Prompted = {
    prompt?: string | undefined;
};
export type RunOptions = Omit<Options<typeof RUN_OPTIONS>, 'plan' | 'dryRun'> & Prompted & {
    /** A plan's file, or what such a file would hold. */
    plan?: string | object | undefined;
};
export type SendOptions = Options<typeof SEND_OPTIONS>;
export type ReviewOptions = Options<typeof REVIEW_OPTIONS> & {
    focus?: string | undefined;
};
export type ResumeOptions = Options<typeof RESUME_OPTIONS & typeof ID_OPTIONS>;
export type ApproveOptions = Options<typeof APPROVE_OPTIONS>;
type OfGroup = {
    plan: string | object;
} | {
    team: Ids;
} | {
    each: Ids;
} | {
    eachLine: string;
} | {
    agent: readonly [string, string, ...string[]];
};
type OfAgent<Name> = {
    agent?: Name;
    plan?: undefined;
    team?: undefined;
    each?: undefined;
    eachLine?: undefined;
};
/** Text that is known only at run time may name several agents. */
type ReplyFrom<Name> = string extends Name ? Reply : Name extends `${string},${string}` ? SeveralReply : TaskReply;
type Wet = {
    dryRun?: false;
};
/** Starts a task or a group, and gives its outcome; with `bg`, its state at once. */
export declare function run(options: RunOptions & {
    dryRun: true;
}): Promise<DryRunReply>;
export declare function run(options: RunOptions & Wet & OfGroup): Promise<SeveralReply>;
export declare function run<const Name extends string = ''>(options: Omit<RunOptions, 'agent'> & Wet & OfAgent<Name>): Promise<ReplyFrom<Name>>;
export declare function run(options: RunOptions & Wet): Promise<Reply>;
export declare function run(options: RunOptions & {
    dryRun: boolean | undefined;
}): Promise<Reply | DryRunReply>;
/** A follow-up: a new task in another's session, folder and access. */
export declare function send(id: string, message: string, options?: SendOptions): Promise<TaskReply>;
export declare function send(id: string, options: SendOptions & Prompted): Promise<TaskReply>;
/** Has several agents review one diff, and merges their findings. */
export declare function review(options?: ReviewOptions): Promise<SeveralReply>;
/** Continues held, failed, cancelled and skipped tasks. It waits only with `wait`. */
export declare function resume(ids: Ids, options?: ResumeOptions): Promise<Reply>;
/** Starts work that is held for approval. It waits only with `wait`. */
export declare function approve(ids: Ids, options?: ApproveOptions): Promise<Reply>;
export {};
