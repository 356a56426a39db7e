// Follow-ups share their task's worktree, so a task that has completed does not tell what is in it now.
import { type Failure, StepFailure } from '../model/failure.js';
import { envFlags } from '../model/request.js';
import { changedFilesOf, isFinished, type Task } from '../model/task.js';
import { isMessage, mayWrite, treeOf } from '../model/team.js';
import { readThread } from '../store/threads.js';
import type { Workspace } from '../store/workspaces.js';
import { decode } from '../workspace/git.js';
import type { Objects } from '../workspace/objects.js';
import { observe } from './observe.js';
import { findTask, goalsOf } from './team/conversation.js';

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

/**
 * A team completes although a message has failed. This tells of one that its member's own gate has turned down, if nobody
 * has touched its files since and no other gate has passed them.
 */
export async function rejectedEdits(workspace: Workspace, objects: Objects): Promise<Failure | undefined> {
  const first = findTask(workspace.key);
  const tasks = first?.team ? [...goalsOf(first)].flatMap((goal) => treeOf(goal, findTask)) : [];
  for (const message of tasks.filter((task) => isMessage(task) && isTurnedDown(task))) {
    const gate = message.attempts.at(-1)?.step;
    const isPassedBy = (task: Task): boolean =>
      task.state.phase === 'completed' &&
      task.attempts.some(({ step, ended_at }) => step === gate && ended_at > (message.attempts.at(-1)?.ended_at ?? 0));
    const [end, files = []] = [endOf(message), changedFilesOf(message)];
    if (!end || files.length === 0 || tasks.some(isPassedBy)) continue;
    const touched = (await objects.changedPaths(end, workspace.work)).map(decode);
    if (files.some((file) => touched.includes(file))) continue;
    return {
      cause: gate === 'verify' ? 'verify' : 'review',
      detail: `The edits of ${message.team?.member} did not pass its own gate, and are still in the team's work`,
      action: `subagent-cli send ${message.key}${envFlags([message.request])} -- "Mend your edits, or take them back"`,
    };
  }
  return undefined;
}

export function finishing({ key, state, request }: Task): string {
  return isFinished(state) ? `subagent-cli resume ${key}${envFlags([request])} --wait` : `subagent-cli wait ${key}`;
}

function endOf({ attempts }: Task): string | undefined {
  return attempts.findLast(({ commits }) => commits)?.commits?.to;
}

function isTurnedDown({ state }: Task): boolean {
  return state.phase === 'failed' && (state.failure.cause === 'verify' || state.failure.cause === 'review');
}
