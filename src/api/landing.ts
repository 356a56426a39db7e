import { landingOf } from '../engine/apply/group.js';
import { mendCommands } from '../engine/mend.js';
import { ERROR_OF_CAUSE } from '../model/failure.js';
import type { Landing } from '../model/landing.js';
import { defined } from '../model/merge.js';
import { envFlags } from '../model/request.js';
import { type Group, isSettled, type Task } from '../model/task.js';
import { oneLine } from '../model/text.js';
import { bestEffort } from '../os/files.js';
import { readGroup } from '../store/groups.js';
import { readTask } from '../store/tasks.js';
import { type Entry, idOf } from './entry.js';
import { withFewFiles } from './fill.js';
import type { ApplyReply, Status } from './response.js';
import type { Selection } from './select.js';

const MAX_LISTED_FILES = 100;
const MAX_CONFLICTS = 10;
const MAX_CONFLICT_FILES = 20;

/** `again` is the command that repeats the apply. */
export function landingReply(landing: Landing, project: string, again: string): ApplyReply {
  const {
    applied,
    changed_files,
    already_applied,
    reverted,
    branch,
    commits,
    conflicts,
    failure,
    menders = [],
  } = landing;
  const nameOf = (key: string): string => idOf(bestEffort(() => readTask(key)) ?? { key }, project);
  const mend = mendCommands(
    menders.slice(0, MAX_CONFLICTS),
    failure?.cause === 'verify' ? 'verify' : 'conflict',
    nameOf,
  );
  const reply: ApplyReply = {
    applied,
    applicable: (!applied && !failure) || undefined,
    ...(failure && {
      error: ERROR_OF_CAUSE[failure.cause],
      cause: failure.cause,
      detail: failure.detail,
      action:
        failure.action?.replace('{again}', () => again) ??
        (mend ? `${mend} && ${again}` : `Mend the cause, then: ${again}`),
    }),
    conflicts: conflicts?.slice(0, MAX_CONFLICTS).map(({ key, files, against }) => ({
      task_id: nameOf(key),
      files: files.slice(0, MAX_CONFLICT_FILES),
      with: against.length > 0 ? against.slice(0, MAX_CONFLICTS).map(nameOf) : undefined,
    })),
    conflicts_omitted: Math.max(0, (conflicts?.length ?? 0) - MAX_CONFLICTS) || undefined,
    changed_files,
    already_applied: already_applied?.slice(0, MAX_LISTED_FILES).map(nameOf),
    warnings: reverted && [
      `These files no longer have what landed before (--again puts it back): ${oneLine(JSON.stringify(reverted), 500)}`,
    ],
    branch,
    commits: commits?.slice(-MAX_LISTED_FILES),
  };
  // A key with no value would hide that of a task's own reply.
  return defined(withFewFiles(reply, MAX_LISTED_FILES));
}

/** What `--apply` adds to a reply that covers whole groups, or their rest. The first that has not landed speaks. */
export function aboutApply({ project, isBare }: Selection, entries: Entry[]): Partial<ApplyReply & { status: Status }> {
  const listed = new Map(entries.map(({ key, seen }) => [key, seen?.task]));
  const keys = new Set(entries.flatMap(({ seen }) => (seen?.task.applies ? seen.task.group : [])));
  const groups = [...keys].flatMap((key) => bestEffort(() => readGroup(key)) ?? []);
  const replies = groups
    .filter(({ tasks }) => isBare || tasks.every((key) => listed.has(key)))
    .map((group) => {
      const tasks = group.tasks.flatMap((key) => listed.get(key) ?? bestEffort(() => readTask(key)) ?? []);
      return aboutGroup(
        group,
        tasks.filter(({ applies }) => applies),
        project,
      );
    });
  const changed_files = [...new Set(replies.flatMap((reply) => reply.changed_files ?? []))];
  return (
    replies.find(({ applied }) => !applied) ??
    (replies.length > 1 ? { applied: true, changed_files } : (replies[0] ?? {}))
  );
}

function aboutGroup(group: Group, tasks: Task[], project: string): Partial<ApplyReply & { status: Status }> {
  if (!tasks.every(({ state }) => isSettled(state))) return {};
  const landing = landingOf(group.key);
  if (landing === 'underway')
    return { status: 'running', detail: 'All tasks have completed, and their changes are being applied' };
  const again = `subagent-cli apply ${idOf(group, project)}${envFlags(tasks.filter(({ request }) => request.options.verify).map(({ request }) => request))}`;
  if (landing) return landingReply(landing, project, again);
  if (tasks.some(({ state }) => state.phase !== 'completed')) return { applied: false };
  return {
    applied: false,
    error: 'lost',
    detail: 'Its supervisor ended before it had applied the changes',
    action: again,
  };
}
