import type { Task } from './task.js';
export declare const ISOLATIONS: readonly ['none', 'home', 'screen', 'docker'];
/** How a task's containers are made, as it was decided when the task was submitted or resumed. */
export interface Container {
    /** The path of `docker` or `podman`. */
    engine: string;
    image: string;
    memory: string;
    network?: string;
    /** The engine maps its root to the caller. */
    is_rootless?: boolean;
}
export declare function hasPrivateHome({ isolation }: {
    isolation?: string;
}): boolean;
/** The name of its screen session or its container. Those of a group cannot all have the one that was typed. */
export declare function nameFor({ key, group }: Task, typed: string | undefined): string;
