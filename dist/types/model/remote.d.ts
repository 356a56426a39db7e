/** A repository on GitHub, or on a server that has its API. */
export interface Hosted {
    host: string;
    /** OWNER/NAME. */
    name: string;
}
export interface Remote {
    url: string;
    /** Left out where the URL does not end in an owner and a name. */
    hosted?: Hosted;
}
export interface Issue {
    number: number;
    title: string;
}
/** OWNER/NAME or a URL. A path must be absolute by now. Nothing that git could take for a flag or a helper passes. */
export declare function parseRemote(typed: string, defaultHost: string): Remote;
/** Each worktree of a remote repository has a branch of its own, there and here. */
export declare function branchOf(key: string): string;
