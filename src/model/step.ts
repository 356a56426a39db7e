import { isGrantable, typedWith } from './item-command.js';
import type { Request } from './request.js';
import type { Step, Task } from './task.js';
import { inWorktree } from './worktree.js';

export function isCommand(step: Step | undefined): step is Exclude<Step, 'review'> {
  return step !== undefined && step !== 'review';
}

/** What that attempt is, whether it has ended or is running. */
export function stepOf({ attempts, state }: Task, attempt: number): Step | undefined {
  return attempt > attempts.length && state.phase === 'running' ? state.step : attempts[attempt - 1]?.step;
}

export function commandOf({ request: { options }, worktree }: Task, step: 'setup' | 'verify'): string | undefined {
  return step === 'verify' ? options.verify : (options.setup ?? worktree?.setup);
}

/** The request as it is launched: the reviewer's or the agent's, in the task's worktree. */
export function requestFor(task: Task, step: Step | undefined): Request {
  const request = (step === 'review' && task.reviewer) || task.request;
  const { timeout, idle_timeout } = task.request.options;
  const { add_dir, allow_command = [], verify } = request.options;
  const isChecked = request.access === 'edit' && (!request.custom || request.cli === 'acp');
  const commands = [...allow_command, ...(isChecked && verify ? [verify] : [])]
    .filter((line) => isGrantable(line, task.item))
    .map((line) => typedWith(line, task.item));
  return {
    ...request,
    cwd: inWorktree(task.worktree, request.cwd),
    options: {
      ...request.options,
      timeout,
      idle_timeout,
      add_dir: add_dir?.map((folder) => inWorktree(task.worktree, folder)),
      allow_command: commands.length > 0 ? commands : undefined,
    },
  };
}
