import { paragraphs } from '../adapters/arguments.js';
import type { Session, Task } from '../model/task.js';
import { readPrompt } from '../store/tasks.js';

const CONTINUE =
  'Your last turn ended before the task was done. Continue it from where it stands, and end with your full answer.';
const START_OVER = 'An earlier run of this task was interrupted, so part of the work may be done already.';

/** What the next attempt is told. */
export function inputFor(task: Task, session: Session | undefined): string {
  const { attempts } = task;
  const inSession = attempts.filter(({ session_id }) => session_id !== undefined && session_id === session?.id);
  // A session in which the model never answered may not hold the prompt.
  if (inSession.some(({ answered }) => answered)) return CONTINUE;
  // A CLI may run a command before it reports it, so any session may have done some work.
  const mayHaveWorked = inSession.length > 0 || attempts.some(({ answered }) => answered);
  return paragraphs(readPrompt(task.key), mayHaveWorked ? START_OVER : undefined) ?? '';
}
