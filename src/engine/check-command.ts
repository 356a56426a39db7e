import { join } from 'node:path';
import { inheritedEnvironment } from '../adapters/environment.js';
import type { Program } from '../launchers/container.js';
import type { Failure } from '../model/failure.js';
import { withItem } from '../model/item-command.js';
import { without } from '../model/merge.js';
import { PUBLISH } from '../model/process.js';
import { publishedIn } from '../model/remote.js';
import type { Request } from '../model/request.js';
import { commandOf, requestFor } from '../model/step.js';
import type { Outcome, Step, Task } from '../model/task.js';
import { inWorktree } from '../model/worktree.js';
import { ownCommand } from '../os/own-command.js';
import { NOT_RUNNABLE, shellCommand, variableWord } from '../os/shell.js';
import { stateHome } from '../store/paths.js';
import { enclosureFor } from './command.js';
import { nestingVariables } from './nesting.js';

const ITEM_VARIABLE = 'SUBAGENT_ITEM';
const ENGINE_FAILED = 125;
const DETAIL_CHARS = 1200;

/**
 * A setup or verify command. It runs code that the worker may have edited, so of `given` it gets what `--env` named
 * and nothing of the profile's, and below `full` it inherits no model key.
 */
export async function checkCommand(
  task: Task,
  step: Exclude<Step, 'review'>,
  given: Record<string, string>,
  { folder, marker }: { folder: string; marker: string },
): Promise<Program> {
  // Ours, with the caller's own logins, and in no isolation.
  if (step === 'publish') return { command: [...ownCommand(), PUBLISH, task.key], cwd: stateHome(), env: process.env };
  const { request, worktree, item } = task;
  const typed = commandOf(task, step) ?? '';
  const line = item === undefined ? typed : withItem(typed, variableWord(ITEM_VARIABLE));
  const isFromConfig = step === 'setup' && request.options.setup === undefined;
  const cwd = isFromConfig && worktree ? worktree.path : inWorktree(worktree, request.cwd);
  const inherited = without(inheritedEnvironment(process.env, [], request.access), withheldFrom(request));
  const enclosure = await enclosureFor(task, {
    request: { ...requestFor(task, step), cwd },
    given: {},
    folder,
    marker,
  });
  const env = {
    ...enclosure.narrow(inherited),
    ...Object.fromEntries(request.env.map(({ name }) => [name, given[name]])),
    ...nestingVariables(request.access, cwd),
    [ITEM_VARIABLE]: item,
    PWD: cwd,
  };
  return enclosure.wrap({ command: shellCommand(line, join(folder, 'scratch')), cwd, env });
}

/** It gets a server that `--env` names, and must not send that one the keys which the agent was denied. */
function withheldFrom({ env, hidden_env = [], is_redirected }: Request): string[] {
  return is_redirected && env.length > 0 ? hidden_env : [];
}

export function checkOutcome(
  task: Task,
  step: Exclude<Step, 'review'>,
  output: string,
  exitCode: number | undefined,
): Outcome {
  if (exitCode === 0) return { phase: 'completed' };
  if (step === 'publish') {
    const { detail, action } = publishedIn(output);
    return {
      phase: 'failed',
      failure: { cause: step, detail: `No pull request could be opened or updated: ${detail}`, action },
    };
  }
  const command = `\`${commandOf(task, step)}\``;
  const end = output.length > DETAIL_CHARS ? `…${output.slice(-DETAIL_CHARS).replace(/^[\uDC00-\uDFFF]/, '')}` : output;
  const said = end && `:\n${end}`;
  const fail = (failure: Failure): Outcome => ({ phase: 'failed', failure });
  if (exitCode === undefined) return fail({ cause: 'lost', detail: `${command} vanished and left no outcome` });
  const action = `Mend the cause, then: {resume} (--${step} COMMAND changes it)`;
  if (NOT_RUNNABLE.includes(exitCode) || (task.request.container && exitCode === ENGINE_FAILED))
    return fail({ cause: 'setup', detail: `${command} could not start${said}`, action });
  return fail({
    cause: step,
    detail: `${command} exited with status ${exitCode}${said}`,
    action: step === 'setup' ? action : undefined,
  });
}
