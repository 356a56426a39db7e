import { bearerOf, landingOf } from '../engine/apply/group.js';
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

type AboutApply = Partial<ApplyReply & { status: Status }>;

export interface Applies {
  /** For the reply. */
  fields: AboutApply;
  /** A task of each group whose outcome is yet to be told. It stays unread, so that a bare `wait` comes back to it. */
  untold: string[];
}

/** What `--apply` adds to a reply that covers whole groups, or their rest. Of several, the worst speaks. */
export function aboutApply({ project, isBare }: Selection, entries: Entry[]): Applies {
  const listed = new Map(entries.map(({ key, seen }) => [key, seen?.task]));
  const keys = new Set(entries.flatMap(({ seen }) => (seen?.task.applies ? seen.task.group : [])));
  const [groups, untold]: [{ about: AboutApply; group: Group }[], string[]] = [[], []];
  for (const group of [...keys].flatMap((key) => bestEffort(() => readGroup(key)) ?? [])) {
    const isWhole = group.tasks.every((key) => listed.has(key));
    if (!isWhole && !isBare) {
      if (landingOf(group.key) === 'underway') untold.push(bearerOf(group));
      continue;
    }
    const all = group.tasks.flatMap((key) => listed.get(key) ?? bestEffort(() => readTask(key)) ?? []);
    const tasks = all.filter(({ applies }) => applies);
    groups.push({ about: aboutGroup(group, tasks, project, isWhole), group });
  }
  const failed = groups.filter(({ about }) => about.error);
  const applying = groups.filter(({ about }) => about.status);
  untold.push(...[...failed.slice(1), ...applying].map(({ group }) => bearerOf(group)));
  const worst = failed[0] ?? groups.find(({ about }) => about.applied === false) ?? applying[0];
  if (worst || groups.length < 2) return { fields: (worst ?? groups[0])?.about ?? {}, untold };
  const changed_files = [...new Set(groups.flatMap(({ about }) => about.changed_files ?? []))];
  return { fields: groups.every(({ about }) => about.applied) ? { applied: true, changed_files } : {}, untold };
}

function aboutGroup(group: Group, tasks: Task[], project: string, isWhole: boolean): AboutApply {
  if (!tasks.every(({ state }) => isSettled(state))) return {};
  const landing = landingOf(group.key);
  if (landing === 'underway')
    return { status: 'running', detail: 'All tasks have completed, and their changes are being applied' };
  const again = `subagent-cli apply ${idOf(group, project)}${envFlags(tasks.filter(({ request }) => request.options.verify).map(({ request }) => request))}`;
  if (landing) return landingReply(landing, project, again);
  if (tasks.some(({ state }) => state.phase !== 'completed')) {
    const why = {
      detail: 'Not all tasks of its group have completed',
      action: `subagent-cli status ${idOf(group, project)}`,
    };
    return { applied: false, ...(!isWhole && why) };
  }
  return {
    applied: false,
    error: 'lost',
    detail: 'Its supervisor ended before it had applied the changes',
    action: again,
  };
}
