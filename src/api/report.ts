import { sumUsage } from '../model/usage.js';
import { clearMark } from '../store/marks.js';
import { DEFAULT_MAX_CHARS, fit, shorten } from './bound.js';
import { type Entry, idOf, loadEntries } from './entry.js';
import { type Filled, withActivity, withAnswer, withFewFiles } from './fill.js';
import {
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
const GROUP_ORDER: Status[] = ['running', 'queued', 'held', 'failed', 'cancelled', 'completed'];
const LISTING_ORDER: Status[] = ['failed', 'cancelled', 'held', 'completed', 'running', 'queued'];

export interface ReportOptions {
  /** 0 for no bound. By default, a reply about one task has none. */
  maxChars?: number;
  withoutAnswers?: boolean;
}

/** One task's form for one task's id, and else the form for several. */
export async function report(
  selection: Selection,
  options: ReportOptions = {},
): Promise<Response<TaskReply | SeveralReply>> {
  const entries = await loadEntries(selection.project, selection.keys);
  const [entry] = entries;
  if (!selection.isOneTask || !entry) return reportSeveral(selection, entries, options);
  const reply = shorten(await fill(entry, options), options.maxChars || Number.POSITIVE_INFINITY);
  return {
    reply,
    exitCode: exitCodeOf([reply.status]),
    onDelivered: () => markRead(selection.project, [entry], options),
  };
}

export interface SeveralOptions extends ReportOptions {
  /** The entries to list, where that is not all. */
  listed?: Entry[];
  pending?: string[];
}

export async function reportSeveral(
  { project, group }: Selection,
  entries: Entry[],
  options: SeveralOptions,
): Promise<Response<SeveralReply> & { shown: Entry[] }> {
  const statuses = entries.map(({ reply }) => reply.status);
  const counts = countsOf(statuses);
  const frame: SeveralReply = {
    group_id: group && idOf(group, project),
    status: GROUP_ORDER.find((status) => counts[status]) ?? 'completed',
    counts,
    tasks: [],
    pending: options.pending,
    usage: sumUsage(entries.map(({ reply }) => reply.usage)),
  };
  const rank = ({ reply }: Entry): number => LISTING_ORDER.indexOf(reply.status);
  const listed = (options.listed ?? entries).toSorted((a, b) => rank(a) - rank(b));
  const isAboutOne = listed.length === 1;
  const maxChars = (options.maxChars ?? (isAboutOne ? 0 : DEFAULT_MAX_CHARS)) || Number.POSITIVE_INFINITY;
  const loaders = listed.map((entry) => async (): Promise<Filled> => {
    const filled = await fill(entry, options);
    return Number.isFinite(maxChars) ? { ...filled, reply: withFewFiles(filled.reply) } : filled;
  });
  const tasks = await fit(
    loaders,
    Math.min(maxChars, Number.MAX_SAFE_INTEGER) - JSON.stringify(frame).length - LATER_FIELDS_CHARS,
  );
  const shown = listed.slice(0, tasks.length);
  return {
    reply: { ...frame, tasks, omitted: listed.length - tasks.length || undefined },
    exitCode: exitCodeOf([...statuses, ...tasks.map(({ status }) => status)]),
    onDelivered: () => markRead(project, shown, options),
    shown,
  };
}

async function fill(entry: Entry, { withoutAnswers }: ReportOptions): Promise<Filled> {
  return withoutAnswers ? { reply: await withActivity(entry) } : withAnswer(entry);
}

function markRead(project: string, entries: Entry[], { withoutAnswers }: ReportOptions): void {
  for (const { key, seen, reply } of withoutAnswers ? [] : entries) {
    if (isFinishedStatus(reply.status)) clearMark(seen?.task.project ?? project, 'unread', key);
  }
}
