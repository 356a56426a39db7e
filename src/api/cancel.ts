import { cancelTasks } from '../engine/cancel.js';
import { messageOf, SubagentError } from '../model/error.js';
import { isFinished } from '../model/task.js';
import type { CancelOptions } from '../model/verb-options.js';
import { loadWithMessages } from './entry.js';
import { selectMarked } from './filtered.js';
import { report } from './report.js';
import { EXIT, type Response, type SeveralReply, type TaskReply } from './response.js';
import { requireIds, type Selection, selectIds } from './select.js';

export async function cancel(ids: string[], options: CancelOptions): Promise<Response<TaskReply | SeveralReply>> {
  if (options.all && ids.length > 0) {
    throw new SubagentError('invalid_usage', 'cancel takes ids or --all, not both', 'Leave one of them out');
  }
  const selection = options.all
    ? await selectMarked('unfinished', options.agent)
    : selectIds(requireIds(ids, 'cancel'));
  await cancelTasks(selection.keys);
  const warning = await tellWorkers(selection);
  const response = await report(selection, { maxChars: options.max_chars });
  if (warning) response.reply.warnings = [...(response.reply.warnings ?? []), warning];
  return { ...response, exitCode: response.exitCode === EXIT.unfinished ? EXIT.unfinished : EXIT.done };
}

/** A task that still has a loan was cancelled without a word from its worker. Returns a warning if none can be sent. */
async function tellWorkers({ project, keys }: Selection): Promise<string | undefined> {
  const tasks = (await loadWithMessages(project, keys)).flatMap(({ seen }) =>
    seen?.task.loan && isFinished(seen.task.state) ? [seen.task] : [],
  );
  try {
    if (tasks.length > 0) await (await import('./queue.js')).revoke(tasks);
    return undefined;
  } catch (error) {
    return `A worker may go on with it, and nothing of that lands. ${messageOf(error)}`;
  }
}
