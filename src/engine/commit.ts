import { isFinished, type Task } from '../model/task.js';
import { type Change, transition } from '../model/transition.js';
import { flushSoon } from '../os/flush.js';
import { noteChange } from '../store/journal.js';
import { clearMark } from '../store/marks.js';
import { outcomePaths, saveTask } from '../store/tasks.js';

/** By group: who is told of this process's changes. */
export const listeners = new Map<string, (task: Task) => void>();

/** Changes a task on disk. Only the owner of its group may call this. */
export function commit(task: Task, change: Change): Task {
  const changed = transition(task, change);
  saveTask(changed);
  const isUnderWay = changed.state.phase === 'starting' || changed.state.phase === 'queued';
  if (task.group !== task.key && !isUnderWay) noteChange(task.group, task.key);
  if (isFinished(changed.state)) clearMark(task.project, 'unfinished', task.key);
  // One that never ran has no outcome to lose: after a power cut it is held.
  if (isFinished(changed.state) && changed.attempts.length > 0) flushSoon(outcomePaths(changed));
  listeners.get(task.group)?.(changed);
  return changed;
}
