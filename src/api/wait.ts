import { awaitTasks } from '../engine/await-tasks.js';
import type { Observation } from '../engine/observe.js';
import { isSettled } from '../model/task.js';
import { isMessage } from '../model/team.js';
import type { WaitOptions } from '../model/verb-options.js';
import { readCursor, saveCursor, stampOf } from '../store/cursors.js';
import type { Attendance } from './accepted.js';
import { type Entry, loadWithMessages } from './entry.js';
import { selectMarked } from './filtered.js';
import { reportSeveral } from './report.js';
import { exitCodeOf, type Response, type SeveralReply } from './response.js';
import { selectIds } from './select.js';

const MAX_PENDING_IDS = 50;

export async function wait(
  ids: string[],
  options: WaitOptions,
  attendance: Attendance = {},
): Promise<Response<SeveralReply>> {
  const given = options.after === undefined ? new Set<string>() : readCursor(options.after);
  const selection = ids.length > 0 ? selectIds(ids) : await selectMarked('unread', options.agent);
  // A team is waited for as a whole.
  const isPart = (seen: Observation | undefined): boolean => !selection.isOneTask && !!seen && isMessage(seen.task);
  const isEnough = (seen: Observation): boolean =>
    options.any === true && !isPart(seen) && !given.has(stampFor(seen.task.key, seen));
  attendance.onWait?.({ ownsWork: false });
  await awaitTasks(selection.keys, { isEnough, withApply: true }, { ...attendance, timeoutMs: options.timeout });

  const entries = await loadWithMessages(selection.project, selection.keys);
  const hasSettled = ({ seen }: Entry): boolean => !seen || isSettled(seen.task.state);
  const news = entries.filter((entry) => hasSettled(entry) && !given.has(stampFor(entry.key, entry.seen)));
  const busy = entries.filter((entry) => !hasSettled(entry));
  const isEarly = options.any === true && news.some(({ seen }) => !isPart(seen));
  const pending =
    isEarly && busy.length > 0 ? busy.slice(0, MAX_PENDING_IDS).map(({ reply }) => reply.task_id) : undefined;
  const listed = isEarly ? news : [...news, ...busy];
  const response = await reportSeveral(selection, entries, { listed, pending, maxChars: options.max_chars });
  for (const { key, seen } of response.shown.filter(hasSettled)) given.add(stampFor(key, seen));
  return {
    reply: { ...response.reply, cursor: saveCursor(given) },
    exitCode:
      isEarly && response.reply.applied === undefined
        ? exitCodeOf(
            response.reply.tasks.filter(({ from }) => !from || selection.isOneTask).map(({ status }) => status),
          )
        : response.exitCode,
    onDelivered: response.onDelivered,
  };
}

function stampFor(key: string, seen: Observation | undefined): string {
  return stampOf(`${key}:${seen?.task.revision}`);
}
