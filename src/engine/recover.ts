import { isSettled, type Task } from '../model/task.js';
import { REDIS_URL } from '../model/variables.js';
import { commit } from './commit.js';
import { finishAttempt } from './finish.js';
import { fateOf, HELD_UNSTARTED } from './orphan.js';
import { releaseSlots } from './slots.js';

/** Records what became of a task while its group had no owner. An agent that is still at work is left to run. */
export async function recoverTask(found: Task): Promise<Task> {
  let task = found;
  if (isSettled(task.state) && task.attempts.length === 0) return task;
  // Its worker may be at it still, and whoever can reach the queue follows it.
  if (task.loan && process.env[REDIS_URL] && (task.state.phase === 'starting' || task.state.phase === 'running'))
    return task;
  if (!isSettled(task.state)) {
    const fate = await fateOf(task);
    if (!fate) return task;
    task = 'change' in fate ? commit(task, fate.change) : await finishAttempt(task, fate.conclusion, false);
    if (!isSettled(task.state)) task = commit(task, HELD_UNSTARTED);
  }
  releaseSlots(task.key);
  return task;
}
