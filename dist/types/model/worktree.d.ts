/** What a task knows of its worktree. Follow-ups share it. */
export interface Worktree {
    /** The key of the task that it was made for. */
    key: string;
    path: string;
    /** The caller's checkout, and what all checkouts of that repository share. */
    root: string;
    common_dir: string;
    /** The commit of what the caller saw. Left out behind a task that writes in place, and then taken at the start. */
    base?: string;
    /** It is of our clone of a remote repository, and `root` is no real folder. */
    is_remote?: true;
    /** From config. */
    setup?: string;
    copy?: string[];
    /** It is removed when its task completes, or a large group would fill the disk. */
    is_transient?: true;
}
/** The same place in the worktree, for a path in the caller's checkout. */
export declare function inWorktree(worktree: Pick<Worktree, 'root' | 'path'> | undefined, path: string): string;
/** Each worktree of a remote repository has a branch of its own, there and here. */
export declare function branchOf(key: string): string;
/** How a warning begins. */
export declare const IGNORED = "It wrote files that git ignores, which `apply` will not carry";
/** Its folder then holds what no commit does. */
export declare function wroteIgnored(attempts: {
    warnings?: string[];
}[]): boolean;
