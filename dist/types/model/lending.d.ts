import type { Access } from './access.js';
import type { ProcessTree } from './process.js';
import { type Task } from './task.js';
/** In the place of the processes of an attempt that runs elsewhere. No process here can be taken for one of them. */
export declare const ELSEWHERE: ProcessTree;
export interface WorkerName {
    /** One run of `worker`. */
    life: string;
    /** Its state folder, where the sessions are. */
    home: string;
    name: string;
}
/** The attempt that is with the queue, along with any setup before it. */
export interface Loan {
    id: string;
    /** How many attempts the task had before. */
    after: number;
    /** The commit that the worker starts from. */
    work: string;
    /** Known once it has begun. */
    worker?: WorkerName;
}
/** What a worker must offer. */
export interface Demand {
    queue: string;
    agent: string;
    access: Access;
}
/** `undefined` where its next attempt runs here. A pull request is opened with the submitter's login. */
export declare function demandOf(task: Task): Demand | undefined;
export declare function keyOfDemand({ queue, agent, access }: Demand): string;
/** Tasks with the same need wait for the same places, here or at a queue. */
export declare function needOf(task: Task): string;
