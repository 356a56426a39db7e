import { statSync } from 'node:fs';
import stripAnsi from 'strip-ansi';
import type { AgentEvent } from '../model/event.js';
import { currentAttempt, type Running, type Task } from '../model/task.js';
import { oneLine } from '../model/text.js';
import { attemptFile } from '../store/paths.js';
import { lastOutputAt } from './agent-life.js';
import { AttemptLog } from './attempt-log.js';

const WINDOWS_BYTES = [32 * 1024, 1024 * 1024];
const TEXT_WINDOW_BYTES = 2 * 1024 * 1024;
const ACTIVITY_CHARS = 100;

export interface Activity {
  activity: string;
  idle_ms: number;
}

/** What a running agent last did. It comes from the end of the log, so it is true with or without a supervisor. */
export async function activityOf(task: Task, running: Running): Promise<Activity> {
  const attempt = currentAttempt(task);
  const size = sizeOfLog(task);
  const idle_ms = Math.max(0, Math.round(Date.now() - lastOutputAt(task, running)));
  for (const bytes of WINDOWS_BYTES) {
    const from = Math.max(0, size - bytes);
    let last: string | undefined;
    const onEvent = (event: AgentEvent): void => {
      last = describe(event) ?? last;
    };
    const log = (await AttemptLog.open(task, attempt, { from, onEvent })).readAll();
    const activity = log.reading.arrivingText ? lastLine(log.text()) : last;
    const words = [running.step, activity?.slice(0, 1000) ?? 'starting'].filter(Boolean).join(': ');
    if (activity || from === 0) return { activity: oneLine(stripAnsi(words), ACTIVITY_CHARS), idle_ms };
  }
  return { activity: 'working', idle_ms };
}

function lastLine(text: string): string {
  return text.trimEnd().slice(text.trimEnd().lastIndexOf('\n') + 1);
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

/** What a running agent has said last. The end of a long log will do if a message begins in it. */
export async function latestText(task: Task): Promise<string> {
  const attempt = currentAttempt(task);
  const from = sizeOfLog(task) - TEXT_WINDOW_BYTES;
  let messages = 0;
  const onEvent = ({ type }: AgentEvent): void => {
    messages += Number(type === 'text');
  };
  const end = from > 0 ? (await AttemptLog.open(task, attempt, { from, onEvent })).readAll() : undefined;
  return end && messages > 1 ? end.text() : replayText(task, attempt);
}

function sizeOfLog(task: Task): number {
  return statSync(attemptFile(task.key, currentAttempt(task), 'stdout'), { throwIfNoEntry: false })?.size ?? 0;
}

/** The answer, or the latest text, that an attempt's log holds. */
export async function replayText(task: Task, attempt: number): Promise<string> {
  const log = await AttemptLog.open(task, attempt);
  if (attempt < currentAttempt(task)) log.readToEnd(task.attempts[attempt - 1]?.exit_code);
  else log.readAll();
  return log.text();
}
