/** Tells one process from every other, also after its pid has been used again. */
export interface Identity {
    pid: number;
    /** When it started, in the platform's own unit. */
    start: number;
    host?: string;
    boot?: string;
    namespace?: string;
}
/** An attempt's first process, and the random number that all its descendants inherit. */
export interface ProcessTree {
    leader: Identity;
    marker: string;
    /** The container engine, where the first process is only its client. */
    engine?: string;
}
/** The hidden commands: a supervisor, the step that opens a pull request, and what a screen session shows. */
export declare const SUPERVISE = "__supervise";
export declare const PUBLISH = "__publish";
export declare const WATCH = "__watch";
