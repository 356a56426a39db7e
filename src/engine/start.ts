import { statSync, writeFileSync } from 'node:fs';
import { adapterFor } from '../adapters/registry.js';
import { currentAttempt, sessionOf, type Task } from '../model/task.js';
import { makeFolder, PRIVATE_FILE, readRange } from '../os/files.js';
import { type Launched, launch, newMarker } from '../os/launch.js';
import { attemptFile, attemptFolder, exitFile, promptFile } from '../store/paths.js';
import { readPrompt } from '../store/tasks.js';
import { buildCommand } from './command.js';
import type { GivenEnv } from './given-env.js';

const CONTINUE =
  'Your last turn ended before the task was done. Continue it from where it stands, and end with your full answer.';
const START_OVER = 'An earlier run of this task was interrupted, so part of the work may be done already.';

/** Starts the next attempt's process, with the agent still held at the gate. */
export function launchAttempt(task: Task, givenEnv: GivenEnv): Promise<Launched> {
  const { key, request } = task;
  const [attempt, marker] = [currentAttempt(task), newMarker()];
  if (!statSync(request.cwd, { throwIfNoEntry: false })) throw new Error(`The folder ${request.cwd} is gone`);
  makeFolder(attemptFolder(key, attempt));
  const { args, env } = buildCommand(request, sessionOf(task), givenEnv);
  const files = {
    stdin: prepareInput(task),
    stdout: attemptFile(key, attempt, 'stdout'),
    stderr: attemptFile(key, attempt, 'stderr'),
    exit: exitFile(key, attempt, marker),
  };
  return launch({ command: [request.executable, ...args], cwd: request.cwd, env, marker, files });
}

/** The file that becomes the agent's stdin: the prompt itself, unless something must be said with it. */
function prepareInput(task: Task): string {
  const prefix = adapterFor(task.request.agent).promptPrefix(readRange(promptFile(task.key), 0, 16).toString());
  const session = sessionOf(task);
  const answered = task.attempts.filter((attempt) => attempt.answered);
  // A CLI may run a command before it reports it, so any session may have done some work.
  const mayHaveWorked = session !== undefined || answered.length > 0;
  if (!prefix && !mayHaveWorked) return promptFile(task.key);
  // A session in which the model never answered may not hold the prompt.
  const knowsPrompt = session !== undefined && answered.some(({ session_id }) => session_id === session);
  const note = mayHaveWorked ? `\n\n${START_OVER}` : '';
  const path = attemptFile(task.key, currentAttempt(task), 'prompt');
  writeFileSync(path, knowsPrompt ? CONTINUE : prefix + readPrompt(task.key) + note, { mode: PRIVATE_FILE });
  return path;
}
