import { sessionOf, type Task } from '../model/task.js';
import { bestEffort } from '../os/files.js';
import { readHistory } from '../store/history.js';
import { readTask } from '../store/tasks.js';

const SEARCHED_TASKS = 500;

export function followsTask(task: Task): Task['follows'] {
  return { task: task.key, thread: task.follows?.thread ?? task.key, session: sessionOf(task) };
}

/** `--resume` of a session that one of our recent tasks had is a follow-up to that task. */
export function followsSession(project: string, session: string): Pick<Task, 'follows' | 'worktree'> | undefined {
  let searched = 0;
  for (const key of readHistory(project)) {
    const task = bestEffort(() => readTask(key));
    if (task && sessionOf(task) === session) return { follows: followsTask(task), worktree: task.worktree };
    if (++searched === SEARCHED_TASKS) break;
  }
  return undefined;
}
