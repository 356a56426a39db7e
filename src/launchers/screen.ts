// The session holds a viewer, and the agent runs beside it as ever: so its log, its status and its recovery are the same.
import { setTimeout as sleep } from 'node:timers/promises';
import { StepFailure } from '../model/failure.js';
import { nameFor } from '../model/isolation.js';
import { without } from '../model/merge.js';
import { WATCH } from '../model/process.js';
import type { Task } from '../model/task.js';
import { oneLine } from '../model/text.js';
import { capture } from '../os/capture.js';
import { ownCommand } from '../os/own-command.js';
import { taskFolder } from '../store/paths.js';
import { readTask } from '../store/tasks.js';
import { screenSessionOf } from '../store/viewers.js';

const PATIENCE_MS = 10_000;

/** Says whether the task's session is up, or has come up in time. */
export async function untilShown(key: string): Promise<boolean> {
  const isStarting = (): boolean => readTask(key)?.state.phase === 'starting';
  for (let waited = 0; waited < PATIENCE_MS && !screenSessionOf(key) && isStarting(); waited += 10) await sleep(10);
  return screenSessionOf(key) !== undefined;
}

export async function openSession(task: Task): Promise<void> {
  if (screenSessionOf(task.key)) return;
  const name = nameFor(task, task.request.options.screen_name);
  // The user's own settings could keep the session alive, with further windows or a `zombie`.
  const command = ['screen', '-c', '/dev/null', '-U', '-h', '10000', '-dmS', name, ...ownCommand(), WATCH, task.key];
  const { ok, stdout, stderr } = await capture(command, {
    env: without(process.env, ['STY']),
    cwd: taskFolder(task.key),
  });
  // It exits 0 whatever becomes of the command.
  if (ok && (await untilShown(task.key))) return;
  throw new StepFailure({
    cause: 'setup',
    detail: `Its screen session did not start. ${oneLine(stdout + stderr, 400)}`,
  });
}
