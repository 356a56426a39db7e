import { removeTasks } from '../engine/remove.js';
import { isFinished } from '../model/task.js';
import { removeOldCursors } from '../store/cursors.js';
import { readHistory } from '../store/history.js';
import { hasMark } from '../store/marks.js';
import { type Entry, loadEntries } from './entry.js';
import { EXIT, isFinishedStatus, type Response } from './response.js';
import { currentProject, selectIds } from './select.js';

export interface CleanupOptions {
  older_than?: number;
  force?: boolean;
  agent?: string;
}

export interface CleanupReply {
  cleaned: number;
  kept?: string[];
  action?: string;
}

export async function cleanup(ids: string[], options: CleanupOptions): Promise<Response<CleanupReply>> {
  const isBare = ids.length === 0;
  const project = currentProject();
  const keys = isBare ? [...readHistory(project)] : selectIds(ids).keys;
  const entries = (await loadEntries(project, keys, isBare ? options.agent : undefined))
    .filter((entry) => !isBare || isFinishedStatus(entry.reply.status))
    .filter((entry) => isOldEnough(entry, options.older_than));
  const mayGo = ({ key, seen, reply }: Entry): boolean => {
    if (!isFinishedStatus(reply.status)) return false;
    return options.force === true || !isBare || (seen !== undefined && !hasMark(project, 'unread', key));
  };
  const removed = await removeTasks(project, entries.filter(mayGo));
  removeOldCursors();
  const kept = entries.filter(({ key }) => !removed.has(key)).map(({ reply }) => reply.task_id);
  const action = isBare
    ? 'Their outcomes are unread or damaged: read them with `subagent-cli wait`, or remove them with `subagent-cli cleanup --force`'
    : 'They are not finished: `subagent-cli wait` for them, or `subagent-cli cancel` them';
  return { reply: { cleaned: removed.size, ...(kept.length > 0 && { kept, action }) }, exitCode: EXIT.done };
}

function isOldEnough({ seen }: Entry, age: number | undefined): boolean {
  const state = seen?.task.state;
  return age === undefined || (state !== undefined && isFinished(state) && Date.now() - state.finished_at >= age);
}
