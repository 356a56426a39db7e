import { isFinished, type Task } from '../model/task.js';
import { type Change, transition } from '../model/transition.js';
import { clearMark } from '../store/marks.js';
import { saveTask } from '../store/tasks.js';

/** Changes a task on disk. Only the owner of its group may call this. */
export function commit(task: Task, change: Change): Task {
  const changed = transition(task, change);
  saveTask(changed);
  if (isFinished(changed.state)) clearMark(task.project, 'unfinished', task.key);
  return changed;
}
