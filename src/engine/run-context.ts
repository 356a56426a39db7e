// What a supervisor gives the run of each of its tasks.
import type { Demand } from '../model/lending.js';
import type { Task } from '../model/task.js';
import type { Change } from '../model/transition.js';
import type { Tenure } from '../store/owners.js';
import type { Brakes } from './brakes.js';
import type { GivenEnv } from './given-env.js';
import type { HeadStarts } from './head-start.js';

/** A supervisor's hooks. */
export interface Watcher {
  onChange(task: Task): void;
  /** The change that takes the place of the task's start, if it must not start. */
  veto(task: Task, cancel: AbortSignal): Promise<Change | undefined>;
  /** Waits for the calls that are left. If there are any, `beforeWait` is called first. */
  finish(beforeWait: () => void): Promise<void>;
}

/** A task, as its run lets another hand change it. */
export interface Owned {
  readonly task: Task;
  readonly cancellation: AbortSignal;
  apply(change: Change): void;
}

/** The workers of a group's queues. */
export interface Borrowers {
  close(beforeWait: () => void): Promise<void>;
  hasRoom(demand: Demand, underWay: Task[]): boolean;
  /** Has a worker make the next attempt, or follows the one that it is making. */
  attempt(owned: Owned, mayStart: boolean): Promise<void>;
}

export interface RunContext {
  borrowers?: Borrowers;
  watcher?: Watcher;
  tenure: Tenure;
  givenEnv: GivenEnv;
  mayStart: boolean;
  brakes: Brakes;
  headStarts: HeadStarts;
}
