// With --queue, a task's attempts are lent to workers on other machines. Its own supervisor stays its one owner.
import type { Access } from './access.js';
import type { ProcessTree } from './process.js';
import { commandOf } from './step.js';
import { nextRequest, type Task } from './task.js';

/** In the place of the processes of an attempt that runs elsewhere. No process here can be taken for one of them. */
export const ELSEWHERE: ProcessTree = { leader: { pid: 2, start: -1, host: '@queue' }, marker: '0'.repeat(15) };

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
export function demandOf(task: Task): Demand | undefined {
  const { queue, verify } = task.request.options;
  if (!queue || task.gate === 'publish') return undefined;
  const { agent, access } = nextRequest(task);
  // A worker that only reads runs nobody's commands.
  const runsCommands = task.gate !== 'review' && (verify || commandOf(task, 'setup'));
  return { queue, agent, access: access === 'read' && runsCommands ? 'edit' : access };
}

export function keyOfDemand({ queue, agent, access }: Demand): string {
  return `${queue} ${agent} ${access}`;
}

/** Tasks with the same need wait for the same places, here or at a queue. */
export function needOf(task: Task): string {
  const demand = demandOf(task);
  return demand ? keyOfDemand(demand) : nextRequest(task).agent;
}
