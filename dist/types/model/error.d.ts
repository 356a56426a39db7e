export type ErrorCode = 'invalid_usage' | 'invalid_config' | 'invalid_plan' | 'agent_not_found' | 'unsupported' | 'task_not_found' | 'task_exists' | 'untrusted_config' | 'sandboxed' | 'connection_or_auth_failure' | 'state_unwritable' | 'state_damaged' | 'limit_exceeded' | 'internal_error';
/** A refusal: what happened, and what to do next. */
export declare class SubagentError extends Error {
    readonly error: ErrorCode;
    readonly detail: string;
    readonly action: string;
    readonly name = "SubagentError";
    constructor(error: ErrorCode, detail: string, action: string);
    toJSON(): {
        error: ErrorCode;
        detail: string;
        action: string;
    };
}
export declare function misuse(detail: string, action: string): SubagentError;
export declare function messageOf(thrown: unknown): string;
export declare function hasCode(thrown: unknown, ...codes: string[]): boolean;
