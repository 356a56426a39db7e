// What a team has said so far, from the tasks of all the goals that share a thread.
import { keepsSessions } from '../../model/request.js';
import { type Attempt, sessionOf, type Task } from '../../model/task.js';
import { threadOf, treeOf } from '../../model/team.js';
import { bestEffort } from '../../os/files.js';
import { readAnswer, readTask } from '../../store/tasks.js';
import { readThread } from '../../store/threads.js';

export interface Turn {
  task: Task;
  /** Its place in the task's attempts. */
  index: number;
  attempt: Attempt;
}

export function findTask(key: string): Task | undefined {
  return bestEffort(() => readTask(key));
}

/** Newest first. */
export function* goalsOf(task: Task): Generator<Task> {
  for (const key of new Set(readThread(threadOf(task)).toReversed())) {
    const goal = findTask(key);
    if (goal?.team) yield goal;
  }
}

/** Oldest first. */
export function turnsIn(tasks: Task[]): Turn[] {
  return tasks
    .flatMap((task) => task.attempts.flatMap((attempt, index) => (attempt.step ? [] : [{ task, index, attempt }])))
    .sort((a, b) => a.attempt.ended_at - b.attempt.ended_at);
}

/** The turns of the task's member. It looks back no further than its session, so a long chat does not slow it. */
export function turnsOfMember(task: Task): Turn[] {
  const { request, team } = task;
  let turns: Turn[] = [];
  for (const goal of goalsOf(task)) {
    turns = [...turnsIn(treeOf(goal, findTask).filter((one) => one.team?.member === team?.member)), ...turns];
    const attempts = turns.map(({ attempt }) => attempt);
    const session = keepsSessions(request) && sessionOf({ request, attempts });
    if (attempts.some(({ session_id, answered }) => answered && session_id === session)) break;
  }
  return turns.sort((a, b) => a.attempt.ended_at - b.attempt.ended_at);
}

export function answerIn({ task, index, attempt }: Turn): string {
  return bestEffort(() => readAnswer(task.key, index + 1, attempt.answer_bytes)) ?? '';
}
