import { removeTasks } from '../engine/remove.js';
import { isFinished } from '../model/task.js';
import { bestEffort } from '../os/files.js';
import { removeOldCursors } from '../store/cursors.js';
import { readHistory } from '../store/history.js';
import { hasMark, listMarked } from '../store/marks.js';
import { readTask } from '../store/tasks.js';
import { withInputs } from '../store/workspaces.js';
import { type Entry, loadEntries } from './entry.js';
import { EXIT, isFinishedStatus, type Response } from './response.js';
import { currentProject, selectIds } from './select.js';

const ADVICE = {
  unread:
    'Outcomes are unread or damaged: read them with `subagent-cli wait`, or remove them with `subagent-cli cleanup --force`',
  unapplied: 'Changes are not applied: `subagent-cli apply` them, or drop them with `subagent-cli cleanup --force`',
  unfinished:
    'Tasks are not finished, or others come after them: `subagent-cli wait` for them, or `subagent-cli cancel` them',
};

type Reason = keyof typeof ADVICE;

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
  const reasons = new Map<string, Reason>();
  const awaited = awaitedKeys(project);
  for (const entry of entries) {
    const reason = await reasonToKeep(entry, { project, isBare, isForced: options.force === true, awaited });
    if (reason) reasons.set(entry.key, reason);
  }
  // A dependent's change cannot land without its inputs'.
  const keptWorktrees = entries.flatMap(
    ({ key, seen }) => (reasons.get(key) === 'unapplied' && seen?.task.worktree?.key) || [],
  );
  const needed = new Set(withInputs(keptWorktrees).map(({ key }) => key));
  for (const { key } of entries) if (needed.has(key)) reasons.set(key, 'unapplied');
  const removed = await removeTasks(
    project,
    entries.filter(({ key }) => !reasons.has(key)),
  );
  removeOldCursors();
  const kept = entries.filter(({ key }) => !removed.has(key));
  const action = [...new Set(kept.map(({ key }) => ADVICE[reasons.get(key) ?? 'unfinished']))].join('. ');
  const reply = {
    cleaned: removed.size,
    ...(kept.length > 0 && { kept: kept.map(({ reply }) => reply.task_id), action }),
  };
  return { reply, exitCode: EXIT.done };
}

/** The inputs of tasks that have yet to finish. */
function awaitedKeys(project: string): Set<string> {
  return new Set(listMarked(project, 'unfinished').flatMap((key) => bestEffort(() => readTask(key))?.after ?? []));
}

async function reasonToKeep(
  { key, seen, reply }: Entry,
  { project, isBare, isForced, awaited }: { project: string; isBare: boolean; isForced: boolean; awaited: Set<string> },
): Promise<Reason | undefined> {
  if (!isFinishedStatus(reply.status) || awaited.has(key)) return 'unfinished';
  const task = seen?.task;
  if (task?.applies && (await import('../engine/apply/group.js')).landingOf(task.group) === 'underway')
    return 'unfinished';
  if (isForced) return undefined;
  if (task?.worktree && (await (await import('../engine/leftovers.js')).hasUnappliedWork(task.worktree)))
    return 'unapplied';
  return isBare && (!seen || hasMark(project, 'unread', key)) ? 'unread' : undefined;
}

function isOldEnough({ seen }: Entry, age: number | undefined): boolean {
  const state = seen?.task.state;
  return age === undefined || (state !== undefined && isFinished(state) && Date.now() - state.finished_at >= age);
}
