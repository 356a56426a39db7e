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
}
/** The hidden command that a supervisor runs as. */
export declare const SUPERVISE = "__supervise";
