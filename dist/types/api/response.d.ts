import type { Denial } from '../model/event.js';
import type { MergedFinding } from '../model/findings.js';
import type { Usage } from '../model/usage.js';
import type { Verdict } from '../model/verdict.js';
export type Status = 'queued' | 'held' | 'running' | 'completed' | 'failed' | 'cancelled' | 'skipped';
interface Trouble {
    error?: string;
    cause?: string;
    detail?: string;
    action?: string;
}
export interface ApplyReply extends Trouble {
    applied: boolean;
    /** After `--check`: it would land. */
    applicable?: true;
    changed_files?: string[];
    changed_files_omitted?: number;
    already_applied?: string[];
    branch?: string;
    commits?: string[];
    conflicts?: {
        task_id: string;
        files: string[];
        with?: string[];
    }[];
    conflicts_omitted?: number;
    warnings?: string[];
}
export interface Overlap {
    file: string;
    /** The task's own version first. One that could not be kept has no command. */
    versions: {
        task_id: string;
        restore?: string;
    }[];
}
export interface TaskReply extends Partial<ApplyReply> {
    task_id: string;
    status: Status;
    item?: string;
    /** In a team: whose task it is and, for a message, who sent it. */
    member?: string;
    from?: string;
    held_for?: string;
    /** When an approval that has not come cancels it. */
    expires_at?: string;
    pid?: number;
    mode?: 'background';
    reset_at?: string;
    exit_code?: number;
    result?: string;
    structured?: unknown;
    truncated?: true;
    result_file?: string;
    activity?: string;
    idle_ms?: number;
    agent?: string;
    /** A custom command runs as it is configured. */
    access?: 'unenforced';
    /** With --queue: the worker that has it, or had it last. */
    worker?: string;
    session_id?: string;
    duration_ms?: number;
    usage?: Usage;
    workspace?: string;
    pr_url?: string;
    /** While it runs under `--isolation screen`: the command that shows it. */
    attach?: string;
    diff?: string;
    overlaps?: Overlap[];
    review?: Verdict & {
        agent: string;
    };
    /** In the reply to `review`. */
    verdict?: Verdict['verdict'];
    denied?: Denial[];
    attempts?: {
        agent: string;
        status: Status;
        error?: string;
        cause?: string;
    }[];
    survivors?: number[];
    /** The latest task that `send` has started in its session since. */
    follow_up?: string;
    created_at?: string;
    previous_task_id?: string;
}
/** What a team's reply takes from its goal. */
type OfGoal = Pick<TaskReply, 'result' | 'structured' | 'truncated' | 'result_file' | 'reset_at' | 'workspace' | 'pr_url' | 'follow_up'>;
export interface SeveralReply extends Partial<ApplyReply>, OfGoal {
    group_id?: string;
    status: Status;
    /** How many messages a team has sent. */
    hops?: number;
    verdict?: Verdict['verdict'] | 'incomplete';
    findings?: MergedFinding[];
    findings_omitted?: number;
    pid?: number;
    mode?: 'background';
    counts: Partial<Record<Status, number>>;
    tasks: TaskReply[];
    omitted?: number;
    /** After `wait --any`: the first of the tasks that are still at work. */
    pending?: string[];
    usage?: Usage;
    cursor?: string;
    previous_task_id?: string;
}
export declare const EXIT: {
    readonly done: 0;
    readonly failed: 1;
    readonly refused: 2;
    readonly unfinished: 3;
};
export interface Response<Reply> {
    reply: Reply;
    exitCode: number;
    /** Call once the reply has reached its reader: until then, its outcomes count as unread. */
    onDelivered?(): void;
}
export declare function isFinishedStatus(status: Status): boolean;
export declare function exitCodeOf(statuses: Status[]): number;
export declare function countsOf(statuses: Status[]): SeveralReply['counts'];
export {};
