import type { ResultOptions } from '../model/verb-options.js';
import { report } from './report.js';
import type { Response, SeveralReply, TaskReply } from './response.js';
import { requireIds, selectIds } from './select.js';

export function result(ids: string[], options: ResultOptions): Promise<Response<TaskReply | SeveralReply>> {
  return report(selectIds(requireIds(ids, 'result')), { maxChars: options.max_chars, withDiffs: options.diff });
}
