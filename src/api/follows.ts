import { misuse } from '../model/error.js';
import { defined, isolationOf, mergeOptions } from '../model/merge.js';
import type { RunOptions } from '../model/options.js';
import { sessionOf, type Task } from '../model/task.js';
import { bestEffort } from '../os/files.js';
import { readHistory } from '../store/history.js';
import { readTask } from '../store/tasks.js';

const SEARCHED_TASKS = 500;

export function followsTask(task: Task): Task['follows'] {
  return { task: task.key, thread: task.follows?.thread ?? task.key, session: sessionOf(task) };
}

/** `--resume` of a session that one of our recent tasks had is a follow-up to that task. */
export function holderOf(project: string, session: string): Task | undefined {
  let searched = 0;
  for (const key of readHistory(project)) {
    const task = bestEffort(() => readTask(key));
    if (task && sessionOf(task) === session) return task;
    if (++searched === SEARCHED_TASKS) break;
  }
  return undefined;
}

/** Unless they are typed anew. Another agent might send the conversation to another vendor. */
export function withSafeguardsOf({ key, request, worktree, team }: Task, typed: RunOptions): RunOptions {
  if (team || request.remote || request.options.queue)
    throw misuse("That session is a team's, or works elsewhere", `subagent-cli send ${key} -- MESSAGE`);
  if (worktree && typed.in_place)
    throw misuse(`That session works in the worktree ${worktree.path}`, 'Leave --in-place out');
  const { verify, review, retries, tools } = request.options;
  const kept: RunOptions = {
    agent: request.agent,
    cwd: request.cwd,
    verify,
    review,
    retries,
    tools,
    access: request.access === 'read' ? 'read' : undefined,
    ...isolationOf(request.options),
  };
  return mergeOptions(defined(kept), defined(typed));
}
