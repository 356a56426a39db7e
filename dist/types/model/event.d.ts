import type { Failure } from './failure.js';
import type { Usage } from './usage.js';
export interface Denial {
    tool: string;
    input?: string;
    /** The option that would allow the call. */
    allow: string;
}
export interface ToolEvent {
    type: 'tool';
    id: string;
    name: string;
    input: string;
    /** Files that the call writes, if it succeeds. */
    writes?: string[];
    /** Whether `input` is a shell command. */
    shell?: boolean;
}
/** What an adapter makes of a CLI's output, in one vocabulary for all of them. */
export type AgentEvent = {
    type: 'started';
    session_id?: string;
    model?: string;
    version?: string;
} | {
    type: 'text';
    text: string;
} | ToolEvent | {
    type: 'tool_result';
    id: string;
    ok: boolean;
    output: string;
} | {
    type: 'retry';
    failure: Failure;
    delay_ms?: number;
}
/** `usage` is this attempt's so far; `totals` run over the whole session. */
 | {
    type: 'usage';
    usage?: Usage;
    totals?: Usage;
}
/** Ours, for the reply. */
 | {
    type: 'warning';
    message: string;
}
/** A model response begins. For CLIs that tell, so that calls made together count as one turn. */
 | {
    type: 'turn';
}
/** Part of a message that is still arriving. */
 | {
    type: 'delta';
    text: string;
} | {
    type: 'denied';
    denial: Denial;
    write: boolean;
}
/** An error that the CLI may or may not follow with a final event. */
 | {
    type: 'error';
    failure: Failure;
}
/** A line of stderr that is not routine. */
 | {
    type: 'stderr';
    text: string;
} | {
    type: 'final';
    answer?: string;
    failure?: Failure;
};
