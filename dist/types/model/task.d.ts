import type { Denial } from './event.js';
import type { Failure } from './failure.js';
import type { Loan, WorkerName } from './lending.js';
import type { Identity, ProcessTree } from './process.js';
import type { Issue } from './remote.js';
import type { Request } from './request.js';
import type { Seat } from './team.js';
import type { Usage } from './usage.js';
import type { Verdict } from './verdict.js';
import type { Worktree } from './worktree.js';
export interface Session {
    id: string;
    /** `new`: the CLI is to create it under this id. `fork`: it is to continue in a copy. */
    mode: 'new' | 'resume' | 'fork';
}
export interface SessionStart extends Session {
    /** The session's running totals before this attempt, if they are known. */
    totals?: Usage;
    /** With --queue: the state folder of the worker that has it. */
    home?: string;
}
export type Outcome = {
    phase: 'completed';
} | {
    phase: 'cancelled';
    detail?: string;
} | {
    phase: 'failed';
    failure: Failure;
};
/** Why we end an attempt. `lingering`: the CLI gave its final event and stayed. */
export type Stop = Exclude<Outcome, {
    phase: 'completed';
}> | {
    phase: 'lingering';
};
/** `publish` passes when the work is in a pull request. */
export type Gate = 'verify' | 'review' | 'publish';
/** What runs in a task besides its own agent. */
export type Step = 'setup' | Gate;
export interface Running {
    phase: 'running';
    step?: Step;
    started_at: number;
    tree: ProcessTree;
    session?: SessionStart;
    stop?: Stop;
}
export type Finished = (Outcome | {
    phase: 'skipped';
    detail: string;
}) & {
    finished_at: number;
};
export type Hold = 
/** `behind`: it is held only because that input is. */
{
    held_for: 'resume' | 'agent' | 'approval';
    detail: string;
    behind?: string;
    expires_at?: number;
}
/** Its supervisor stays, and queues it again at `until`. */
 | {
    held_for: 'limit_reset';
    detail: string;
    until: number;
};
export type State = {
    phase: 'queued';
} | ({
    phase: 'held';
} & Hold)
/** It has a slot, and its supervisor is about to start the agent. */
 | {
    phase: 'starting';
} | Running | Finished;
/** One run that has ended: a turn of the task's agent, or a step. */
export interface Attempt {
    step?: Step;
    agent: string;
    outcome: Outcome;
    tree: ProcessTree;
    worker?: WorkerName;
    cli: string;
    model?: string;
    ended_at: number;
    duration_ms: number;
    /** Whether the model said or did anything. */
    answered: boolean;
    /** Size of the attempt's answer file; 0 if it has none. */
    answer_bytes: number;
    exit_code?: number;
    session_id?: string;
    usage?: Usage;
    session_totals?: Usage;
    /** In place, this attempt's; in a worktree, the whole task's so far. */
    changed_files?: string[];
    /** In a worktree: the task's change so far. */
    commits?: {
        from: string;
        to: string;
    };
    /** In place: the attempts, as `KEY/N`, that wrote in the same checkout meanwhile. */
    neighbours?: string[];
    /** With neighbours: the files that it wrote, also where another has put the old content back. */
    touched?: string[];
    /** With neighbours: the changed files that its commands did not name, and may have written. */
    unclaimed?: string[];
    verdict?: Verdict;
    /** In a team: the messages in its answer, each with the key of the task that it becomes. */
    sent?: {
        to: string;
        key: string;
    }[];
    pr_url?: string;
    denied?: Denial[];
    warnings?: string[];
    survivors?: number[];
    /** Its container may have outlived it, so `cancel` and `cleanup` try again. */
    left_container?: true;
}
export interface Task {
    key: string;
    /** Its `--task-id`. */
    name?: string;
    group: string;
    project: string;
    created_at: number;
    /** Counts changes of state. */
    revision: number;
    request: Request;
    /** With --fallback: every agent's request, in order. `request` is the one whose turn it is. */
    chain?: Request[];
    /** For a follow-up: the task that it continues, their thread, and that task's session if it had one by then. */
    follows?: {
        task: string;
        thread: string;
        session?: string;
    };
    /** The keys of the tasks that it waits for, all earlier in its group. */
    after?: string[];
    /** What `{item}` and each `{result:ID}` in its prompt stand for. */
    item?: string;
    results?: Record<string, string[]>;
    /** Its text is beside the prompt. */
    issue?: Issue;
    worktree?: Worktree;
    reviewer?: Request;
    team?: Seat;
    /** The gate that is running or comes next. Without one, it is the agent's turn. */
    gate?: Gate;
    needs_approval?: true;
    /** A `resume` has given it another setup command. */
    needs_setup?: true;
    /** A follow-up that starts on the new base that its worktree was offered. */
    rebases?: true;
    /** Its group has `--apply`. */
    applies?: true;
    loan?: Loan;
    /** On a worker: it is one attempt of another machine's task, which decides what follows. */
    is_borrowed?: true;
    state: State;
    attempts: Attempt[];
    /** How many attempts came before the latest `resume`. Timeouts and retries count from there. */
    resumed_after: number;
}
/** Tasks that were submitted together and share a supervisor. A lone task's group has that task's key. */
export interface Group extends GroupSettings {
    key: string;
    name?: string;
    project: string;
    tasks: string[];
}
export interface GroupSettings {
    max_parallel?: number;
    max_cost?: number;
    /** Its tasks review one diff. */
    is_review?: true;
    /** Its work is cancelled when this process ends. */
    attendant?: Identity;
}
export declare function isFinished(state: State): state is Finished;
/** Nothing more happens to it until someone acts. */
export declare function isSettled(state: State): boolean;
/** The number of the attempt that is running or comes next. */
export declare function currentAttempt(task: Task): number;
/** The attempts of its own agent. */
export declare function turnsOf({ attempts }: Pick<Task, 'attempts'>): Attempt[];
/** The attempt's number, or 0 if the agent has said nothing. */
export declare function lastAnswered({ attempts }: Task): number;
/** The agent that runs next, and whose slot is needed. */
export declare function nextRequest({ gate, reviewer, request }: Task): Request;
export declare function changedFilesOf(task: Task): string[] | undefined;
/** The session that the next attempt continues, if the CLI still has one. */
export declare function sessionOf(task: Pick<Task, 'request' | 'attempts'>): string | undefined;
