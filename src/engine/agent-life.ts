import { statSync } from 'node:fs';
import { currentAttempt, type Running, type Task } from '../model/task.js';
import { DEFAULT_IDLE_MS } from '../model/watchdog.js';
import { agentLiveness } from '../os/process-tree.js';
import { attemptFile } from '../store/paths.js';

export function lastOutputAt(task: Task, { started_at }: Running): number {
  const times = (['stdout', 'stderr'] as const).map(
    (name) => statSync(attemptFile(task.key, currentAttempt(task), name), { throwIfNoEntry: false })?.mtimeMs ?? 0,
  );
  return Math.max(started_at, ...times);
}

/** One that we cannot see counts as gone only after a silence for which it would have been stopped anyway. */
export function isAgentGone(task: Task, running: Running): boolean {
  const liveness = agentLiveness(running.tree);
  if (liveness !== 'unknown') return liveness === 'dead';
  return Date.now() - lastOutputAt(task, running) > Math.max(DEFAULT_IDLE_MS, task.request.options.idle_timeout ?? 0);
}
