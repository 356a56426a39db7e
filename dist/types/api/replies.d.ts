import type { Usage } from '../model/usage.js';
import type { Status, TaskReply } from './response.js';
export type Check = Pick<TaskReply, 'status' | 'error' | 'cause' | 'detail' | 'action' | 'reset_at' | 'duration_ms'> & {
    ok: boolean;
};
export interface AgentReply {
    name: string;
    installed: boolean;
    description?: string;
    extends?: string;
    version?: string;
    tested_version?: string;
    supports?: string[];
    credential_source?: string;
    install?: string;
    login?: string;
    models?: string[];
    aliases?: Record<string, string>;
    check?: Check;
    error?: string;
    detail?: string;
    action?: string;
}
export interface WorkerReply {
    name: string;
    agents: string[];
    access: string;
    max_parallel: number;
    running: number;
    draining?: true;
    version: string;
}
export interface PersonaReply {
    name: string;
    description?: string;
    access?: string;
}
export interface CleanupReply {
    cleaned: number;
    kept?: string[];
    kept_omitted?: number;
    action?: string;
}
export interface Totals {
    tasks: number;
    counts: Partial<Record<Status, number>>;
    usage?: Usage;
}
export interface UsageReply extends Totals {
    rows?: (Totals & Partial<Record<'agent' | 'model' | 'day', string>>)[];
}
export interface Launch {
    agent: string;
    access: string;
    /** Empty with --queue, where the worker decides it. */
    command: string[];
    cwd: string;
    /** Names only. */
    env: string[];
}
export interface Step extends Launch {
    task_id?: string;
    item?: string;
    prompt?: string;
    after?: string[];
    worktree?: true;
    setup?: string;
    verify?: string;
    review?: string;
    approval?: true;
    repo?: string;
    issue?: number;
    pr?: boolean;
    isolation?: string;
    queue?: string;
    fallback?: Launch[];
    team?: (Launch & {
        member: string;
    })[];
    warnings?: string[];
}
export type DryRun = Step | {
    count: number;
    tasks: Step[];
    omitted?: number;
    warnings?: string[];
};
export interface UndoReply {
    undone: boolean;
    kept?: string[];
}
type Outcome = Pick<TaskReply, 'status' | 'held_for' | 'error' | 'cause' | 'detail' | 'exit_code' | 'duration_ms'>;
/** A line of `logs`. It has `task_id` in a group's, and `step` where it is from a setup or a gate. */
export type LogEvent = {
    task_id?: string;
    step?: string;
} & ({
    type: 'started';
    agent: string;
    attempt: number;
    session_id?: string;
    model?: string;
    version?: string;
} | {
    type: 'text';
    text: string;
} | {
    type: 'tool';
    id: string;
    name: string;
    input: string;
} | {
    type: 'tool_result';
    id: string;
    ok: boolean;
    output: string;
} | {
    type: 'retry';
    error: string;
    cause: string;
    detail: string;
    delay_ms?: number;
} | ({
    type: 'usage';
} & Usage) | ({
    type: 'finished';
} & Outcome));
export {};
