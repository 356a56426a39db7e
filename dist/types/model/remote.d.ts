/** A repository on GitHub, or on a server that has its API. */
export interface Hosted {
    host: string;
    /** OWNER/NAME. */
    name: string;
}
export interface Remote {
    url: string;
    /** The same however the URL is spelled. */
    id: string;
    /** Left out for a path, and where the URL names more or less than an owner and a name. */
    hosted?: Hosted;
}
/** What the step `publish` prints. */
export interface Published {
    pr_url?: string;
    detail?: string;
    action?: string;
}
export declare function publishedIn(output: string): Published;
export interface Issue {
    number: number;
    title: string;
}
/** OWNER/NAME or a URL. A path must be absolute by now. Nothing that git could take for a flag or a helper passes. */
export declare function parseRemote(typed: string, defaultHost: string): Remote;
