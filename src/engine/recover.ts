import type { SubagentError } from '../model/error.js';
import { isSettled, type Task } from '../model/task.js';
import { holdForResume } from '../model/transition.js';
import { commit } from './commit.js';
import { finishAttempt } from './finish.js';
import { fateOf, HELD_UNSTARTED } from './orphan.js';
import { releaseSlots } from './slots.js';

/** Records what became of a task while its group had no owner. An agent that is still at work is left to run. */
export async function recoverTask(found: Task): Promise<Task> {
  let task = found;
  if (isSettled(task.state) && task.attempts.length === 0) return task;
  // Its worker may be at it still, and whoever can reach the queue follows it.
  if (task.loan && (task.state.phase === 'starting' || task.state.phase === 'running')) {
    const trouble = await troubleWith(task.request.options.queue as string);
    if (!trouble) return task;
    const { detail, action } = trouble;
    task = commit(
      task,
      holdForResume(
        `Its supervisor ended while it was with the queue. ${detail}. ${action}, and a \`resume\` takes what its worker has done`,
      ),
    );
  }
  if (!isSettled(task.state)) {
    const fate = await fateOf(task);
    if (!fate) return task;
    task = 'change' in fate ? commit(task, fate.change) : await finishAttempt(task, fate.conclusion, false);
    if (!isSettled(task.state)) task = commit(task, HELD_UNSTARTED);
  }
  releaseSlots(task.key);
  return task;
}

const troubles = new Map<string, Promise<SubagentError | undefined>>();

function troubleWith(queue: string): Promise<SubagentError | undefined> {
  const ping = async (): Promise<undefined> =>
    void (await (await import('../queue/link.js')).withLink(queue, ({ redis }) => redis.ping()));
  return troubles.getOrInsertComputed(queue, () => ping().catch((error) => error));
}
