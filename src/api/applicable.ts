import { checkNotStranded } from '../engine/stranded.js';
import { obstacleAmong } from '../engine/vouching.js';
import { SubagentError } from '../model/error.js';
import type { Task } from '../model/task.js';
import type { Worktree } from '../model/worktree.js';
import { readThread } from '../store/threads.js';
import { withInputs } from '../store/workspaces.js';
import { type Entry, loadEntries, requireTask } from './entry.js';
import { type ApplyReply, exitCodeOf, isFinishedStatus, type Response } from './response.js';
import type { Selection } from './select.js';

const MAX_NAMED = 20;

/**
 * The latest task of each worktree that is to land, inputs included; or the reply, if some have not completed.
 * A follow-up that completed makes up for the failure of the task before it.
 */
export async function gather({ project, keys }: Selection, isForced: boolean): Promise<Task[] | Response<ApplyReply>> {
  const named = await loadEntries(project, keys);
  const worktrees = named.flatMap((entry) => requireTask(entry).worktree ?? []);
  if (worktrees.length === 0) {
    const detail = 'There is no worktree to apply: the work was done in place, or changed nothing';
    throw new SubagentError('invalid_usage', detail, 'See it with `git status`, or next time run with --worktree');
  }
  if (worktrees.some(({ is_remote }) => is_remote))
    throw new SubagentError(
      'unsupported',
      'This work is on a remote repository, and not in a checkout of yours',
      'Take its patch with `subagent-cli result ID --diff`, or: subagent-cli send ID --pr -- MESSAGE',
    );
  if (new Set(worktrees.map(({ root }) => root)).size > 1)
    throw new SubagentError(
      'invalid_usage',
      'These tasks started from several checkouts',
      'Apply those of one checkout at a time',
    );
  await checkNotStranded(worktrees[0] as Worktree);
  const own = worktrees.map(({ key }) => key);
  const latest: Task[] = [];
  const wanting = named.filter(({ seen, reply }) => !seen?.task.worktree && reply.status !== 'completed');
  for (const key of new Set([...withInputs(own).map((workspace) => workspace.key), ...own])) {
    const thread = (await loadEntries(project, readThread(key))).filter(({ seen }) => seen?.task.worktree?.key === key);
    const tasks = thread.map(requireTask);
    latest.push(...tasks.slice(-1));
    const obstacle = obstacleAmong(tasks);
    if (obstacle) wanting.push(thread[tasks.indexOf(obstacle)] as Entry);
  }
  const blocking = wanting.filter(({ reply }) => !isForced || !isFinishedStatus(reply.status));
  return blocking.length > 0 ? notReady(blocking) : latest;
}

function notReady(entries: Entry[]): Response<ApplyReply> {
  const replies = entries.map(({ reply }) => reply);
  const shown = replies.slice(0, MAX_NAMED);
  const ids = shown.map(({ task_id }) => task_id).join(' ');
  const more = replies.length > shown.length ? `, and ${replies.length - shown.length} more` : '';
  const detail = `Not all have completed: ${shown.map(({ task_id, status }) => `${task_id} is ${status}`).join(', ')}${more}`;
  const isAtWork = replies.some(({ status }) => status === 'running' || status === 'queued');
  const action = isAtWork
    ? `subagent-cli wait ${ids}`
    : `subagent-cli resume ${ids}; or apply the others by their ids; or add --force to land what there is`;
  return {
    reply: { applied: false, error: 'check_failed', detail, action },
    exitCode: exitCodeOf(replies.map(({ status }) => status)),
  };
}
