export declare const ERROR_OF_CAUSE: {
    readonly auth: 'connection_or_auth_failure';
    readonly network: 'connection_or_auth_failure';
    readonly usage_limit: 'quota_exhausted';
    readonly billing: 'quota_exhausted';
    readonly rate_limit: 'quota_exhausted';
    readonly budget: 'quota_exhausted';
    readonly total: 'timeout';
    readonly idle: 'timeout';
    readonly server: 'agent_failed';
    readonly model: 'agent_failed';
    readonly max_turns: 'agent_failed';
    readonly session: 'agent_failed';
    readonly no_result: 'agent_failed';
    readonly incompatible: 'agent_failed';
    readonly output_limit: 'agent_failed';
    readonly exit: 'agent_failed';
    readonly schema: 'check_failed';
    readonly permission: 'check_failed';
    readonly verify: 'check_failed';
    readonly review: 'check_failed';
    readonly setup: 'check_failed';
    readonly conflict: 'check_failed';
    readonly publish: 'check_failed';
    readonly lost: 'lost';
};
export type Cause = keyof typeof ERROR_OF_CAUSE;
export interface Failure {
    cause: Cause;
    detail: string;
    reset_at?: string;
    /** Replaces the cause's usual next step. `{resume}` stands for the command that continues the task, `{resume all}` for its group. */
    action?: string;
    /** A clash with a parallel start, which a new start is likely to avoid. */
    transient?: boolean;
}
/** Thrown where an attempt cannot be started, for a reason that the task should fail with. */
export declare class StepFailure extends Error {
    readonly failure: Failure;
    constructor(failure: Failure);
}
