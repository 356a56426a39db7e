import { SubagentError } from '../model/error.js';
import { MAX_GROUP_TASKS } from '../model/limits.js';
import type { RunOptions } from '../model/options.js';

/** One entry of a plan, or a command line. With `each` or several agents it becomes several tasks. */
export interface Brief {
  id?: string;
  prompt?: string;
  /** The ids whose results the prompt quotes. */
  quotes?: string[];
  after: string[];
  options: RunOptions;
  /** The plan as a whole waits for approval, which holding the tasks that have no inputs achieves. */
  isHeldWhole?: boolean;
  /** Makes a refusal name the place, which is that of `key` if the entry has it. */
  blame(error: SubagentError, key?: string): SubagentError;
}

export function tooManyTasks(): SubagentError {
  const detail = `A group has ${MAX_GROUP_TASKS.toLocaleString('en')} tasks at most`;
  return new SubagentError('limit_exceeded', detail, 'Split the work into several groups');
}
