import type { Identity } from '../model/process.js';
import { currentAttempt, isSettled, type Task } from '../model/task.js';
import { expiryOf, transition } from '../model/transition.js';
import { readExit } from '../os/exit-file.js';
import { checkOwner, currentTenure, type Owner } from '../store/owners.js';
import { exitFile } from '../store/paths.js';
import { readTask } from '../store/tasks.js';

/** A supervisor records an exit well within this, unless it has been stopped. */
const RECORDING_MS = 15_000;

export interface Observation {
  task: Task;
  supervisor?: Identity;
  /** The last attempt's answer, where no supervisor has stored it. */
  answer?: string;
}

export interface Glance extends Observation {
  /** Who looks after a task that is not settled. */
  care?: Owner['role'] | 'nobody';
}

/** The task as stored, and who looks after it. */
export function glance(key: string): Glance | undefined {
  const task = readTask(key);
  const expiry = task && expiryOf(task, Date.now());
  if (!task || isSettled(task.state)) return task && { task: expiry ? transition(task, expiry) : task };
  const tenure = currentTenure(task.group);
  const { owner, liveness } = checkOwner(tenure);
  if (liveness !== 'dead') {
    const supervisor = owner?.role === 'caller' ? undefined : owner?.identity;
    return { task, supervisor, care: owner?.role };
  }
  // The owner may have written a last state, or been replaced, since we read.
  const isCurrent = readTask(key)?.revision === task.revision && currentTenure(task.group).epoch === tenure.epoch;
  return isCurrent ? { task, care: 'nobody' } : glance(key);
}

/** The task as it truly is, also where its supervisor died. This writes nothing. */
export async function observe(key: string): Promise<Observation | undefined> {
  const seen = glance(key);
  if (!seen || !mayBeOutdated(seen)) return seen;
  const { fateOf, HELD_UNSTARTED } = await import('./orphan.js');
  const fate = await fateOf(seen.task);
  // A recovery that ran meanwhile has cleared away what the fate was worked out from.
  if (readTask(key)?.revision !== seen.task.revision) return observe(key);
  if (!fate) return seen;
  if ('change' in fate) return { task: transition(seen.task, fate.change) };
  const { attempt, answer, at } = fate.conclusion;
  const task = transition(seen.task, { type: 'end', attempt, at });
  return { task: isSettled(task.state) ? task : transition(task, HELD_UNSTARTED), answer };
}

function mayBeOutdated({ task, care }: Glance): boolean {
  if (care === 'nobody' || (care === 'recovery' && !task.loan)) return true;
  if (task.state.phase !== 'running') return false;
  const exit = readExit(exitFile(task.key, currentAttempt(task), task.state.tree.marker));
  return exit !== undefined && Date.now() - exit.at > RECORDING_MS;
}
