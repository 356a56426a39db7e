import { publish } from '../engine/publish.js';
import { messageOf, SubagentError } from '../model/error.js';
import { StepFailure } from '../model/failure.js';
import type { Published } from '../model/remote.js';
import type { Task } from '../model/task.js';
import { oneLine } from '../model/text.js';
import { readTask } from '../store/tasks.js';
import { printJson } from './output.js';

/** The engine starts this as it would a verify command, and reads its one line of JSON. */
export async function runPublish([key = '']: string[]): Promise<number> {
  const outcome: Published = await publish(readTask(key) as Task).then(
    (pr_url) => ({ pr_url }),
    (error) => ({
      detail: oneLine(`${messageOf(error)}${error instanceof SubagentError ? `. ${error.action}` : ''}`, 800),
      action: error instanceof StepFailure ? error.failure.action : undefined,
    }),
  );
  printJson(outcome);
  return outcome.detail === undefined ? 0 : 1;
}
