import { setTimeout as sleep } from 'node:timers/promises';
import { isSettled } from '../model/task.js';
import { sentBy } from '../model/team.js';
import { Bell } from '../os/bell.js';
import { monotonicNow } from '../os/clock.js';
import { Lookout } from './lookout.js';
import { type Glance, glance, type Observation, observe } from './observe.js';
import { newTakeOver, type TakeOver } from './take-over.js';

/** A supervisor's death makes no file event, so it is looked for this often. */
const POLL_MS = 500;
const CROWD = 50;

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
  /** Also wait for the `--apply` that follows the last task. */
  withApply?: boolean;
}

/** Waits for tasks, and takes over those whose supervisor is dead. A damaged or removed task is not waited for. */
export async function awaitTasks(keys: string[], goal: Goal, patience: Patience): Promise<void> {
  const { isReached = ({ task }): boolean => isSettled(task.state), isEnough } = goal;
  const { timeoutMs = Number.POSITIVE_INFINITY, signal, watchOutput, onRound } = patience;
  const [bell, takeOver, deadline] = [new Bell(), newTakeOver(), monotonicNow() + timeoutMs];
  signal?.addEventListener('abort', bell.ring);
  const pending = new Map<string, Glance>();
  const [held, applying] = [new Set<string>(), new Set<string>()];
  const known = new Set(keys);
  const lookout = new Lookout();
  try {
    for (let due = [...keys]; ;) {
      const hasWaited = pending.size > 0;
      let hasEnough = false;
      for (const key of due) {
        const seen = await look(key, takeOver).catch(() => undefined);
        if (seen) known.add(key);
        // A message is awaited with its sender. It may not be stored yet, and is then looked for again.
        due.push(...(seen ? sentBy(seen.task) : []).filter((message) => !known.has(message)));
        if (seen?.task.applies && goal.withApply) applying.add(seen.task.group);
        if (seen && !isReached(seen)) pending.set(key, seen);
        else pending.delete(key);
        if (seen?.task.state.phase === 'held') held.add(key);
        hasEnough ||= seen !== undefined && isReached(seen) && isEnough?.(seen) === true;
      }
      // What was held may have been let go while we waited for the rest.
      if (pending.size === 0 && hasWaited && held.size > 0) {
        due = [...held];
        held.clear();
        continue;
      }
      const leftMs = deadline - monotonicNow();
      if (pending.size === 0 && applying.size > 0)
        await (await import('./apply/group.js')).awaitLandings([...applying], { timeoutMs: leftMs, signal });
      if (hasEnough || pending.size === 0 || leftMs <= 0 || signal?.aborted) return;
      bell.watch(lookout.folders(pending, watchOutput === true));
      await onRound?.([...pending.values()]);
      // A large group changes all the time, and its supervisor needs the processor more than we do.
      if (pending.size > CROWD) await sleep(Math.min(20 + pending.size / 50, leftMs));
      await bell.sleep(Math.min(POLL_MS, leftMs));
      due = lookout.due(pending);
    }
  } finally {
    signal?.removeEventListener('abort', bell.ring);
    bell.close();
  }
}

/** What a supervisor is about to record is waited for, as it also clears up. Without one, the truth is worked out. */
async function look(key: string, takeOver: TakeOver): Promise<Glance | undefined> {
  const seen = glance(key);
  if (seen?.care === 'nobody' && (await takeOver(seen.task.group))) return glance(key);
  return seen?.care === 'recovery' ? seen : observe(key);
}
