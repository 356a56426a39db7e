import { publish } from '../engine/publish.js';
import { messageOf, SubagentError } from '../model/error.js';
import type { Task } from '../model/task.js';
import { readTask } from '../store/tasks.js';
import { print } from './output.js';

/** The engine starts this as it would a verify command, and reads the URL or the reason from its output. */
export async function runPublish([key = '']: string[]): Promise<number> {
  try {
    print(`${(await publish(readTask(key) as Task)) ?? 'Nothing to push'}\n`);
    return 0;
  } catch (error) {
    print(`${messageOf(error)}${error instanceof SubagentError ? `. ${error.action}` : ''}\n`);
    return 1;
  }
}
