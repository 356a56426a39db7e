import { cancelTasks } from '../engine/cancel.js';
import { SubagentError } from '../model/error.js';
import type { CancelOptions } from '../model/verb-options.js';
import { selectMarked } from './entry.js';
import { report } from './report.js';
import { EXIT, type Response, type SeveralReply, type TaskReply } from './response.js';
import { requireIds, selectIds } from './select.js';

export async function cancel(ids: string[], options: CancelOptions): Promise<Response<TaskReply | SeveralReply>> {
  if (options.all && ids.length > 0) {
    throw new SubagentError('invalid_usage', 'cancel takes ids or --all, not both', 'Leave one of them out');
  }
  const selection = options.all
    ? await selectMarked('unfinished', options.agent)
    : selectIds(requireIds(ids, 'cancel'));
  await cancelTasks(selection.keys);
  const response = await report(selection, { maxChars: options.max_chars });
  return { ...response, exitCode: response.exitCode === EXIT.unfinished ? EXIT.unfinished : EXIT.done };
}
