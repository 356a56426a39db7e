import { currentAttempt, isSettled } from '../model/task.js';
import { Bell } from '../os/bell.js';
import { monotonicNow } from '../os/clock.js';
import { attemptFolder, taskFolder } from '../store/paths.js';
import { glance, type Observation, observe } from './observe.js';
import { newTakeOver, type TakeOver } from './take-over.js';

/** A supervisor's death makes no file event, so it is looked for this often. */
const POLL_MS = 500;

export interface Patience {
  timeoutMs?: number;
  signal?: AbortSignal;
  /** Also start a round whenever an agent writes output. */
  watchOutput?: boolean;
  /** Called on each round with the tasks that are still awaited. */
  onRound?(pending: Observation[]): void | Promise<void>;
}

export interface Goal {
  /** By default a task is awaited until it is finished or held. */
  isReached?(seen: Observation): boolean;
  /** Whether a task that has reached the goal ends the wait for all. */
  isEnough?(seen: Observation): boolean;
}

/** Waits for tasks, and takes over those whose supervisor is dead. A damaged or removed task is not waited for. */
export async function awaitTasks(keys: string[], goal: Goal, patience: Patience): Promise<void> {
  const { isReached = ({ task }): boolean => isSettled(task.state), isEnough } = goal;
  const { timeoutMs = Number.POSITIVE_INFINITY, signal, watchOutput, onRound } = patience;
  const [bell, takeOver, deadline] = [new Bell(), newTakeOver(), monotonicNow() + timeoutMs];
  signal?.addEventListener('abort', bell.ring);
  try {
    for (let awaited = keys; ; ) {
      const pending: Observation[] = [];
      for (const key of awaited) {
        const seen = await look(key, takeOver).catch(() => undefined);
        if (seen && !isReached(seen)) pending.push(seen);
        else if (seen && isEnough?.(seen)) return;
      }
      const leftMs = deadline - monotonicNow();
      if (pending.length === 0 || leftMs <= 0 || signal?.aborted) return;
      awaited = pending.map(({ task }) => task.key);
      const writing = pending.filter(({ task }) => watchOutput && task.state.phase === 'running');
      bell.watch([
        ...awaited.map(taskFolder),
        ...writing.map(({ task }) => attemptFolder(task.key, currentAttempt(task))),
      ]);
      await onRound?.(pending);
      await bell.sleep(Math.min(POLL_MS, leftMs));
    }
  } finally {
    signal?.removeEventListener('abort', bell.ring);
    bell.close();
  }
}

/** What a supervisor is about to record is waited for, as it also clears up. Without one, the truth is worked out. */
async function look(key: string, takeOver: TakeOver): Promise<Observation | undefined> {
  const seen = glance(key);
  if (seen?.care === 'nobody' && (await takeOver(seen.task.group))) return glance(key);
  return seen?.care === 'recovery' ? seen : observe(key);
}
