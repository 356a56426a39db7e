import { inheritedEnvironment } from '../adapters/environment.js';
import type { Failure } from '../model/failure.js';
import { commandOf } from '../model/step.js';
import type { Outcome, Task } from '../model/task.js';
import { inWorktree } from '../model/worktree.js';
import type { LaunchSpec } from '../os/launch.js';
import { NOT_RUNNABLE, shellCommand, variableWord } from '../os/shell.js';
import { nestingVariables } from './nesting.js';

const ITEM_VARIABLE = 'SUBAGENT_ITEM';
const DETAIL_CHARS = 1200;

/**
 * A setup or verify command. It runs code that the worker may have edited, so of `given` it gets what `--env` named
 * and nothing of the profile's, and below `full` it inherits no model key.
 */
export function checkCommand(
  task: Task,
  step: 'setup' | 'verify',
  given: Record<string, string>,
  scratch: string,
): Pick<LaunchSpec, 'command' | 'cwd' | 'env'> {
  const { request, worktree, item } = task;
  const typed = commandOf(task, step) ?? '';
  const line = item === undefined ? typed : typed.replaceAll('{item}', () => variableWord(ITEM_VARIABLE));
  const isFromConfig = step === 'setup' && request.options.setup === undefined;
  const cwd = isFromConfig && worktree ? worktree.path : inWorktree(worktree, request.cwd);
  const env = {
    ...inheritedEnvironment(process.env, [], request.access),
    ...Object.fromEntries(request.env.map(({ name }) => [name, given[name]])),
    ...nestingVariables(request.access),
    [ITEM_VARIABLE]: item,
    PWD: cwd,
  };
  return { command: shellCommand(line, scratch), cwd, env };
}

export function checkOutcome(
  task: Task,
  step: 'setup' | 'verify',
  output: string,
  exitCode: number | undefined,
): Outcome {
  if (exitCode === 0) return { phase: 'completed' };
  const command = `\`${commandOf(task, step)}\``;
  const end = output.length > DETAIL_CHARS ? `…${output.slice(-DETAIL_CHARS).replace(/^[\uDC00-\uDFFF]/, '')}` : output;
  const said = end && `:\n${end}`;
  const fail = (failure: Failure): Outcome => ({ phase: 'failed', failure });
  if (exitCode === undefined) return fail({ cause: 'lost', detail: `${command} vanished and left no outcome` });
  const action = `Mend the cause, then: {resume} (--${step} COMMAND changes it)`;
  if (NOT_RUNNABLE.includes(exitCode))
    return fail({ cause: 'setup', detail: `${command} could not start${said}`, action });
  return fail({
    cause: step,
    detail: `${command} exited with status ${exitCode}${said}`,
    action: step === 'setup' ? action : undefined,
  });
}
