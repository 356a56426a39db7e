import { hasPrivateHome } from '../model/isolation.js';
import { isCommand, requestFor } from '../model/step.js';
import { type Attempt, currentAttempt, type Task } from '../model/task.js';
import { killGroup, killTree } from '../os/kill.js';
import { saveAnswer } from '../store/tasks.js';
import { endChanges, keepChanges } from './changes.js';
import { commit } from './commit.js';
import type { Conclusion } from './conclude.js';
import { settleVersions } from './versions.js';

/** Stops what an ended attempt left running, and records its conclusion. */
export async function finishAttempt(task: Task, conclusion: Conclusion, justExited: boolean): Promise<Task> {
  const { answer, at, changes } = conclusion;
  let { attempt } = conclusion;
  // After a success, a server that the agent put in the background is part of its work.
  const sweep = attempt.outcome.phase === 'completed' ? killGroup : killTree;
  const survivors = await sweep(attempt.tree, { justExited });
  const request = requestFor(task, attempt.step);
  if (hasPrivateHome(request.options) && !isCommand(attempt.step))
    await import('./isolation.js').then(({ releaseLogin }) => releaseLogin(task, request)).catch(() => {});
  saveAnswer(task.key, currentAttempt(task), answer);
  if (task.worktree) attempt = await (await import('./work.js')).recordWork(task, task.worktree, conclusion);
  else await keepChanges(task, changes);
  settleVersions(task, changes);
  const ended = commit(task, { type: 'end', attempt: { ...(await withLeftContainer(attempt)), survivors }, at });
  endChanges(task);
  return ended;
}

async function withLeftContainer(attempt: Attempt): Promise<Attempt> {
  const { engine, marker } = attempt.tree;
  if (!engine || attempt.outcome.phase === 'completed') return attempt;
  if ((await (await import('../os/containers.js')).findContainers(engine, marker))?.length === 0) return attempt;
  const warning = 'Its container could not be removed, and may still run. Once the engine answers, `cancel` it again';
  return { ...attempt, left_container: true, warnings: [...(attempt.warnings ?? []), warning] };
}
