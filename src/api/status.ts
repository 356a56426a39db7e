import type { StatusOptions } from '../model/verb-options.js';
import { readHistory } from '../store/history.js';
import { listMarked } from '../store/marks.js';
import { type Entry, loadEntries, namesIn, oldestFirst } from './entry.js';
import { withActivity, withFewFiles } from './fill.js';
import { report } from './report.js';
import { EXIT, isFinishedStatus, type Response, type SeveralReply, type TaskReply } from './response.js';
import { currentProject, selectIds } from './select.js';

const LATEST = 20;

export async function status(
  ids: string[],
  { all, agent, max_chars }: StatusOptions,
  asList = false,
): Promise<Response<TaskReply | SeveralReply | TaskReply[]>> {
  const selection = ids.length > 0 ? selectIds(ids) : undefined;
  if (selection && ids.length === 1 && !asList) {
    return { ...(await report(selection, { withoutAnswers: true, maxChars: max_chars })), exitCode: EXIT.done };
  }
  const entries = selection ? await loadEntries(selection.project, selection.keys) : await ofProject(all, agent);
  if (agent && !selection) await (await import('./filtered.js')).checkFilter(agent, entries);
  const reply: TaskReply[] = [];
  let room = max_chars ? max_chars - '[]'.length : undefined;
  for (const entry of entries) {
    const created_at = entry.seen && new Date(entry.seen.task.created_at).toISOString();
    const row = { ...withFewFiles(await withActivity(entry)), created_at };
    if (room !== undefined) room -= JSON.stringify(row).length + 1;
    if (room !== undefined && room < 0 && reply.length > 0) break;
    reply.push(row);
  }
  return { reply, exitCode: EXIT.done };
}

/** Newest first. */
async function ofProject(all: boolean | undefined, agent: string | undefined): Promise<Entry[]> {
  const project = currentProject();
  const latest = new Map<string, Entry>();
  for (const key of readHistory(project, namesIn(agent || undefined))) {
    if (!all && latest.size >= LATEST) break;
    for (const entry of await loadEntries(project, [key], agent)) latest.set(key, entry);
  }
  const olderKeys = listMarked(project, 'unfinished').filter((key) => !latest.has(key));
  const older = (await loadEntries(project, olderKeys, agent)).filter(({ reply }) => !isFinishedStatus(reply.status));
  return [...latest.values(), ...oldestFirst(older).reverse()];
}
