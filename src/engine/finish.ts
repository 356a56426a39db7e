import { currentAttempt, type Task } from '../model/task.js';
import { killGroup, killTree } from '../os/kill.js';
import { saveAnswer } from '../store/tasks.js';
import { endChanges } from './changes.js';
import { commit } from './commit.js';
import type { Conclusion } from './conclude.js';

/** Stops what an ended attempt left running, and records its conclusion. */
export async function finishAttempt(
  task: Task,
  { attempt, answer, at }: Conclusion,
  justExited: boolean,
): Promise<Task> {
  // After a success, a server that the agent put in the background is part of its work.
  const sweep = attempt.outcome.phase === 'completed' ? killGroup : killTree;
  const survivors = await sweep(attempt.tree, { justExited });
  saveAnswer(task.key, currentAttempt(task), answer);
  const ended = commit(task, { type: 'end', attempt: { ...attempt, survivors }, at });
  endChanges(task);
  return ended;
}
