import { statSync } from 'node:fs';
import type { AgentEvent } from '../model/event.js';
import { textSoFar } from '../model/reading.js';
import { currentAttempt, type Running, type Task } from '../model/task.js';
import { oneLine } from '../model/text.js';
import { attemptFile } from '../store/paths.js';
import { AttemptLog } from './attempt-log.js';

const WINDOWS_BYTES = [32 * 1024, 1024 * 1024];
const ACTIVITY_CHARS = 100;

export interface Activity {
  activity: string;
  idle_ms: number;
}

/** What a running agent last did. It comes from the end of the log, so it is true with or without a supervisor. */
export function activityOf(task: Task, { started_at }: Running): Activity {
  const attempt = currentAttempt(task);
  const [stdout, stderr] = (['stdout', 'stderr'] as const).map((name) =>
    statSync(attemptFile(task.key, attempt, name), { throwIfNoEntry: false }),
  );
  const idle_ms = Math.max(
    0,
    Math.round(Date.now() - Math.max(started_at, stdout?.mtimeMs ?? 0, stderr?.mtimeMs ?? 0)),
  );
  for (const bytes of WINDOWS_BYTES) {
    const from = Math.max(0, (stdout?.size ?? 0) - bytes);
    let last: string | undefined;
    const onEvent = (event: AgentEvent): void => {
      last = describe(event) ?? last;
    };
    const log = new AttemptLog(task, attempt, { from, onEvent }).readAll(false);
    const activity = log.reading.arrivingText ? log.mask(textSoFar(log.reading)) : last;
    if (activity || from === 0) return { activity: oneLine(activity ?? 'starting', ACTIVITY_CHARS), idle_ms };
  }
  return { activity: 'working', idle_ms };
}

function describe(event: AgentEvent): string | undefined {
  switch (event.type) {
    case 'started':
      return 'waiting for the model';
    case 'text':
      return event.text;
    case 'tool':
      return `${event.name}: ${event.input}`;
    case 'retry':
      return `retrying: ${event.failure.detail}`;
    default:
      return undefined;
  }
}

/** The answer, or the latest text, that an attempt's log holds. */
export function replayText(task: Task, attempt: number): string {
  const log = new AttemptLog(task, attempt).readAll(attempt < currentAttempt(task));
  return log.mask(textSoFar(log.reading));
}
