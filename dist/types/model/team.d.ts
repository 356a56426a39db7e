import type { AgentOptions } from './options.js';
import type { Request } from './request.js';
import type { Task } from './task.js';
export declare const DEFAULT_MAX_HOPS = 30;
export interface Member {
    name: string;
    /** Its agent's request, then those of its fallbacks. */
    chain: Request[];
    reviewer?: Request;
    description?: string;
}
export interface Message {
    to: string;
    text: string;
}
/** A task's place in a team. */
export interface Seat {
    member: string;
    /** All members, in order. */
    names: string[];
    /** Only a goal has it, with the lead first. */
    roster?: Member[];
    /** Only a goal has them: the options that hold for each goal of the conversation, whichever member gets it. */
    gates?: AgentOptions;
    /** Only a message has it. `thread` is that of its goal. */
    from?: {
        member: string;
        task: string;
        goal: string;
        thread: string;
    };
}
/** Whether another task has sent it, and answers for it. */
export declare function isMessage({ team }: Task): boolean;
export declare function othersOf({ names, member }: Seat): string[];
export declare function threadOf({ key, follows, team }: Task): string;
/** A goal's change is that of its whole team. */
export declare function mayWrite({ request, team }: Pick<Task, 'request' | 'team'>): boolean;
/** A session has one turn at a time, and a team's workspace one writer. */
export declare function takeTurns(a: Task, b: Task): boolean;
/** The keys of all the messages that it has sent. */
export declare function sentBy({ team, attempts }: Task): string[];
/** The keys of the messages whose outcomes no turn of it has been given yet. */
export declare function awaitedBy({ state, attempts }: Task): string[];
/** A message whose sender has been told its outcome must not run again. */
export declare function isAnswered({ key, team }: Task, find: (key: string) => Task | undefined): boolean;
/** The task, and all below it, each before those that it sent. */
export declare function treeOf(task: Task, find: (key: string) => Task | undefined): Task[];
