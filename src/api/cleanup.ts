import { ownAccess } from '../engine/nesting.js';
import { removeTasks, removeUnrecorded } from '../engine/remove.js';
import { formatDuration } from '../model/duration.js';
import { misuse } from '../model/error.js';
import { isFinished } from '../model/task.js';
import { shellQuote } from '../model/text.js';
import type { CleanupOptions } from '../model/verb-options.js';
import { wroteIgnored } from '../model/worktree.js';
import { removeOldTemporaries } from '../os/temporary.js';
import { removeOldCursors } from '../store/cursors.js';
import { readHistory } from '../store/history.js';
import { runsOnBoards } from '../store/ledgers.js';
import { hasMark } from '../store/marks.js';
import { emptyTrash } from '../store/tasks.js';
import { type Entry, loadWithMessages } from './entry.js';
import type { CleanupReply } from './replies.js';
import { EXIT, isFinishedStatus, type Response } from './response.js';
import { currentProject, selectIds } from './select.js';

const ADVICE = {
  unread: 'Outcomes are unread or damaged: read them with `subagent-cli wait`, or remove them with `{forced}`',
  unapplied: 'Changes are not applied: `subagent-cli apply` them, or drop them with `{forced}`',
  ignored: 'A `workspace` has files that git ignores and a task wrote: copy what you need, then `{forced}`',
  unfinished: 'Tasks are not finished: `subagent-cli wait` for them, or `subagent-cli cancel` them',
  unrecorded:
    'Items of a board have yet to get their outcomes: run `subagent-cli serve --once`, or if it has no such item any more, `{forced}`',
  needed: 'Tasks that stay build on them, or count their cost: clean up their whole group, or all goals of their team',
};

const MAX_LISTED = 200;

type Reason = keyof typeof ADVICE;

export async function cleanup(ids: string[], options: CleanupOptions): Promise<Response<CleanupReply>> {
  if (options.force && ownAccess() !== 'full')
    throw misuse(`This is a worker with ${ownAccess()} access, which may not drop work`, 'Leave --force out');
  const isBare = ids.length === 0;
  const project = currentProject();
  const keys = isBare ? [...readHistory(project)] : selectIds(ids).keys;
  const entries = (await loadWithMessages(project, keys, isBare ? options.agent : undefined))
    .filter((entry) => !isBare || isFinishedStatus(entry.reply.status))
    .filter((entry) => isOldEnough(entry, options.older_than));
  const reasons = new Map<string, Reason>();
  const isForced = options.force === true;
  const onBoard = runsOnBoards();
  for (const entry of entries) {
    const reason = await reasonToKeep(entry, { project, isBare, isForced, onBoard });
    if (reason) reasons.set(entry.key, reason);
  }
  const leaving = entries.flatMap(({ key, seen }) => (!reasons.has(key) && seen?.task) || []);
  if (leaving.some(({ key, group, worktree }) => key !== group || worktree))
    for (const key of (await import('../engine/leftovers.js')).neededInputs(leaving, isForced))
      reasons.set(key, 'needed');
  const removed = await removeTasks(
    project,
    entries.filter(({ key }) => !reasons.has(key)),
  );
  if (isBare) removeUnrecorded(project);
  removeOldCursors();
  removeOldTemporaries();
  emptyTrash();
  const kept = entries.filter(({ key }) => !removed.has(key));
  const action = [...new Set(kept.map(({ key }) => ADVICE[reasons.get(key) ?? 'unfinished']))]
    .join('. ')
    .replaceAll('{forced}', () => forcedCommand(ids, options));
  const reply = {
    cleaned: removed.size,
    ...(kept.length > 0 && { kept: kept.slice(0, MAX_LISTED).map(({ reply }) => reply.task_id), action }),
    kept_omitted: Math.max(0, kept.length - MAX_LISTED) || undefined,
  };
  return { reply, exitCode: EXIT.done };
}

/** With the same choice of tasks, lest it remove others. */
function forcedCommand(ids: string[], { agent, older_than }: CleanupOptions): string {
  const age = older_than === undefined ? [] : ['--older-than', formatDuration(older_than)];
  return ['subagent-cli', 'cleanup', ...ids, ...(agent ? ['--agent', agent] : []), ...age, '--force']
    .map(shellQuote)
    .join(' ');
}

async function reasonToKeep(
  { key, seen, reply }: Entry,
  {
    project,
    isBare,
    isForced,
    onBoard,
  }: { project: string; isBare: boolean; isForced: boolean; onBoard: ReturnType<typeof runsOnBoards> },
): Promise<Reason | undefined> {
  if (!isFinishedStatus(reply.status)) return 'unfinished';
  const task = seen?.task;
  const landing = task?.applies && (await import('../engine/apply/group.js')).landingOf(task.group);
  if (landing === 'underway') return 'unfinished';
  if (isForced) return undefined;
  if (task && [task.group, task.name].some((id) => id && onBoard.open.has(id))) return 'unrecorded';
  // The next round moves on an item whose task a person has mended.
  const hasSucceeded = task?.applies ? landing?.applied : reply.status === 'completed' && task?.group === key;
  if (hasSucceeded && onBoard.failed.has(task?.group ?? key)) return 'unrecorded';
  if (task?.worktree && (await (await import('../engine/leftovers.js')).hasUnappliedWork(task.worktree)))
    return 'unapplied';
  if (reply.workspace && wroteIgnored(task?.attempts ?? [])) return 'ignored';
  return isBare && (!seen || hasMark(project, 'unread', key)) ? 'unread' : undefined;
}

function isOldEnough({ seen }: Entry, age: number | undefined): boolean {
  const state = seen?.task.state;
  return age === undefined || (state !== undefined && isFinished(state) && Date.now() - state.finished_at >= age);
}
