import type { Group } from '../model/task.js';
import { isMessage } from '../model/team.js';
import { sumUsage } from '../model/usage.js';
import { clearMark } from '../store/marks.js';
import { DEFAULT_MAX_CHARS, fit, shorten } from './bound.js';
import { type Entry, idOf, loadEntries, loadWithMessages } from './entry.js';
import { type Filled, withActivity, withAnswer, withFewFiles } from './fill.js';
import type { Applies } from './landing.js';
import { groupAction } from './next-step.js';
import {
  type ApplyReply,
  countsOf,
  exitCodeOf,
  isFinishedStatus,
  type Response,
  type SeveralReply,
  type Status,
  type TaskReply,
} from './response.js';
import type { Selection } from './select.js';

/** Room for `omitted`, `cursor` and the fields that `run` adds. */
const LATER_FIELDS_CHARS = 220;
/** A group's status is the first of these that one of its tasks has. */
const GROUP_ORDER: Status[] = ['running', 'queued', 'held', 'failed', 'cancelled', 'skipped', 'completed'];
const LISTING_ORDER: Status[] = ['failed', 'cancelled', 'held', 'skipped', 'completed', 'running', 'queued'];

export interface ReportOptions {
  /** 0 for no bound. By default, a reply about one task has none. */
  maxChars?: number;
  withoutAnswers?: boolean;
  withDiffs?: boolean;
}

/** One task's form for one task's id, and else the form for several. */
export async function report(
  selection: Selection,
  options: ReportOptions = {},
): Promise<Response<TaskReply | SeveralReply>> {
  const entries = await (selection.isOneTask ? loadEntries : loadWithMessages)(selection.project, selection.keys);
  const [entry] = entries;
  if (!selection.isOneTask || !entry) return reportSeveral(selection, entries, options);
  const filled = await fill(entry, options);
  const { fields, untold } = await aboutApply(selection, entries);
  const whole = { ...filled.reply, ...fields };
  const reply = shorten({ ...filled, reply: whole }, options.maxChars || Number.POSITIVE_INFINITY);
  return {
    reply,
    exitCode: exitCodeOf([reply.status, ...unlanded(reply)]),
    onDelivered: () => markRead(selection.project, [entry], untold, options),
  };
}

export interface SeveralOptions extends ReportOptions {
  /** The entries to list, where that is not all. */
  listed?: Entry[];
  pending?: string[];
}

export async function reportSeveral(
  selection: Selection,
  entries: Entry[],
  options: SeveralOptions,
): Promise<Response<SeveralReply> & { shown: Entry[] }> {
  const { project, group } = selection;
  const deciding = decidingOf(entries);
  const statuses = deciding.map(({ reply }) => reply.status);
  const counts = countsOf(entries.map(({ reply }) => reply.status));
  const status = GROUP_ORDER.find((status) => statuses.includes(status)) ?? 'completed';
  const [goal, ...others] = entries.filter(({ seen }) => seen && !isMessage(seen.task));
  const teams = group && goal?.seen?.task.team && others.length === 0 ? await import('./team/outcome.js') : undefined;
  const groupId = group && idOf(group, project);
  const isAboutOne = (options.listed ?? entries).length === 1 && !group?.is_review;
  const maxChars = (options.maxChars ?? (isAboutOne ? 0 : DEFAULT_MAX_CHARS)) || Number.POSITIVE_INFINITY;
  const reviews = group?.is_review ? await import('./verdicts.js') : undefined;
  const { fields, untold } = await aboutApply(selection, entries);
  const frame: SeveralReply = {
    group_id: groupId,
    status,
    action: groupId && groupAction(status, groupId, deciding),
    ...(await teams?.aboutTeam(goal as Entry, entries, options.withoutAnswers ? 0 : maxChars)),
    ...fields,
    ...(await reviews?.aboutReview(group as Group, entries, options.withoutAnswers ? 0 : maxChars)),
    counts,
    tasks: [],
    pending: options.pending,
    usage: sumUsage(entries.map(({ reply }) => reply.usage)),
  };
  const rank = ({ reply }: Entry): number => LISTING_ORDER.indexOf(reply.status);
  const listed = (options.listed ?? entries).toSorted((a, b) => rank(a) - rank(b));
  const loaders = listed.map((entry) => async (): Promise<Filled> => {
    const whole = await fill(entry, options);
    const filled = reviews?.asVerdict(whole) ?? (teams && entry === goal ? teams.withoutAnswer(whole) : whole);
    return Number.isFinite(maxChars) ? { ...filled, reply: withFewFiles(filled.reply) } : filled;
  });
  const tasks = await fit(
    loaders,
    Math.min(maxChars, Number.MAX_SAFE_INTEGER) - JSON.stringify(frame).length - LATER_FIELDS_CHARS,
  );
  const shown = listed.slice(0, tasks.length);
  return {
    reply: { ...frame, tasks, omitted: listed.length - tasks.length || undefined },
    exitCode: exitCodeOf([
      ...statuses,
      frame.status,
      ...unlanded(frame),
      ...tasks.filter(({ from }) => !from).map(({ status }) => status),
    ]),
    onDelivered: () => markRead(project, shown, untold, options),
    shown,
  };
}

/** A message that has ended counts only through its sender, who has been told and may do without it. */
function decidingOf(entries: Entry[]): Entry[] {
  const keys = new Set(entries.map(({ key }) => key));
  return entries.filter(
    ({ seen, reply }) => !isFinishedStatus(reply.status) || !keys.has(seen?.task.team?.from?.task ?? ''),
  );
}

async function aboutApply(selection: Selection, entries: Entry[]): Promise<Applies> {
  return entries.some(({ seen }) => seen?.task.applies)
    ? (await import('./landing.js')).aboutApply(selection, entries)
    : { fields: {}, untold: [] };
}

/** Work that should have landed and did not counts as a failure. */
function unlanded({ applied }: Partial<ApplyReply>): Status[] {
  return applied === false ? ['failed'] : [];
}

async function fill(entry: Entry, { withoutAnswers, withDiffs }: ReportOptions): Promise<Filled> {
  if (withoutAnswers) return { reply: await withActivity(entry) };
  const filled = await withAnswer(entry);
  return withDiffs && entry.seen ? (await import('./diff.js')).withDiff(filled, entry.seen.task) : filled;
}

function markRead(project: string, entries: Entry[], untold: string[], { withoutAnswers }: ReportOptions): void {
  for (const { key, seen, reply } of withoutAnswers ? [] : entries) {
    if (isFinishedStatus(reply.status) && !untold.includes(key))
      clearMark(seen?.task.project ?? project, 'unread', key);
  }
}
