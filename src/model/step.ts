import type { Request } from './request.js';
import type { Step, Task } from './task.js';
import { shellQuote } from './text.js';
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

/** The verify command as the agent would type it. An item that a shell could read as code is not put in. */
export function typedVerify({ request: { options }, item }: Task): string | undefined {
  if (item === undefined || !options.verify?.includes('{item}')) return options.verify;
  return shellQuote(item) === item ? options.verify.replaceAll('{item}', item) : undefined;
}

/** The request as it is launched: the reviewer's or the agent's, in the task's worktree. */
export function requestFor(task: Task, step: Step | undefined): Request {
  const request = (step === 'review' && task.reviewer) || task.request;
  const { timeout, idle_timeout } = task.request.options;
  const { add_dir, allow_command } = request.options;
  const isChecked = request.access === 'edit' && (!request.custom || request.cli === 'acp');
  const verify = isChecked ? typedVerify(task) : undefined;
  return {
    ...request,
    cwd: inWorktree(task.worktree, request.cwd),
    options: {
      ...request.options,
      timeout,
      idle_timeout,
      add_dir: add_dir?.map((folder) => inWorktree(task.worktree, folder)),
      allow_command: verify ? [...(allow_command ?? []), verify] : allow_command,
    },
  };
}
