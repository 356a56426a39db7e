// Follow-ups share their task's worktree, so a task that has completed does not tell what is in it now.
import { StepFailure } from '../model/failure.js';
import { envFlags } from '../model/request.js';
import { isFinished, type Task } from '../model/task.js';
import { mayWrite } from '../model/team.js';
import { readThread } from '../store/threads.js';
import type { Workspace } from '../store/workspaces.js';
import { observe } from './observe.js';

/** The task that keeps a worktree from landing, among those that share it, oldest first. */
export function obstacleAmong(thread: Task[]): Task | undefined {
  const unfinished = thread.find(({ state }) => !isFinished(state));
  if (unfinished) return unfinished;
  const end = thread.map(endOf).findLast(Boolean);
  // A reader's follow-up that completes says nothing of the work.
  const counted = thread.filter((task) => !end || mayWrite(task) || isTurnedDown(task));
  const judged = counted.findLast((task) => task.state.phase === 'completed' || isTurnedDown(task));
  return judged?.state.phase === 'completed' && endOf(judged) === end ? undefined : counted.at(-1);
}

/** None where the worktree has had no follow-up. */
export async function followedUp(key: string): Promise<Task[]> {
  const [keys, thread] = [readThread(key), [] as Task[]];
  for (const one of keys.length > 1 ? keys : []) {
    const task = (await observe(one))?.task;
    if (task?.worktree?.key === key) thread.push(task);
  }
  return thread;
}

/** An input, less what a follow-up that has not completed has done to it. */
export async function asCompleted(workspace: Workspace): Promise<Workspace> {
  const thread = await followedUp(workspace.key);
  const obstacle = obstacleAmong(thread);
  if (!obstacle || !thread.some(mayWrite)) return workspace;
  const last = thread.findLastIndex((task) => task.state.phase === 'completed' && endOf(task));
  const work = thread[last] && endOf(thread[last]);
  if (work && !thread.slice(last + 1).some(({ rebases }) => rebases)) return { ...workspace, work };
  throw new StepFailure({
    cause: 'conflict',
    detail: `A task that it comes after has a follow-up that has not completed: ${obstacle.name ?? obstacle.key}`,
    action: `${finishing(obstacle)} && {resume all} --wait`,
  });
}

/** A later task of the worktree whose edits have passed no gate, for a task that is resumed only to push. */
export async function unfinishedAfter(task: Task): Promise<Task | undefined> {
  const endedAt = ({ attempts }: Task): number => attempts.findLast(({ commits }) => commits)?.ended_at ?? 0;
  const last = (await followedUp(task.worktree?.key ?? '')).toSorted((a, b) => endedAt(a) - endedAt(b)).at(-1);
  if (!last || endedAt(last) <= endedAt(task) || endOf(last) === endOf(task)) return undefined;
  return last.state.phase === 'completed' || last.gate === 'publish' ? undefined : last;
}

export function finishing({ key, state, request }: Task): string {
  return isFinished(state) ? `subagent-cli resume ${key}${envFlags([request])} --wait` : `subagent-cli wait ${key}`;
}

export function endOf({ attempts }: Task): string | undefined {
  return attempts.findLast(({ commits }) => commits)?.commits?.to;
}

export function isTurnedDown({ state }: Task): boolean {
  return state.phase === 'failed' && (state.failure.cause === 'verify' || state.failure.cause === 'review');
}
