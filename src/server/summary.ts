// What the server keeps in memory of one task.
import { type Entry, loadEntries } from '../api/entry.js';
import { withActivity, withFewFiles } from '../api/fill.js';
import { type Share, sharesOf } from '../api/usage.js';
import { defined } from '../model/merge.js';
import { Masker, secretForms } from '../model/secrets.js';
import { type Attempt, isFinished, type Task } from '../model/task.js';
import { fillPrompt } from '../model/template.js';
import { briefly, oneLine } from '../model/text.js';
import { iso } from '../model/time.js';
import { bestEffort, readRange } from '../os/files.js';
import { promptFile } from '../store/paths.js';
import { signaturesOf } from '../store/signatures.js';
import { hasLanded, readWorkspace } from '../store/workspaces.js';
import { grantOf } from './grant.js';
import type { Happening, Row, Run } from './shapes.js';

const [TITLE_CHARS, LISTED_FILES] = [160, 5];

export interface Summary {
  row: Row;
  created_at: number;
  /** The same for all worktrees of a repository. */
  project?: string;
  /** A lone task's is its own key. */
  group: string;
  shares: Share[];
  happenings: (Pick<Happening, 'type' | 'text'> & { at: number })[];
}

export type GroupNames = (group: string) => string | undefined;

let secrets: string[] | undefined;

/** For a user's own words, which are stored as they were typed. */
export function maskedFor(task: Task, text: string): string {
  secrets ??= secretForms(process.env);
  return new Masker([...secrets], signaturesOf(task)).mask(text);
}

export async function summarise(project: string, key: string, names: GroupNames): Promise<Summary | undefined> {
  const [entry] = await loadEntries(project, [key]);
  if (!entry) return undefined;
  const task = entry.seen?.task;
  const row = {
    ...withFewFiles(await withActivity(entry).catch(() => entry.reply), LISTED_FILES),
    ...placeOf(entry, names),
  };
  if (!task) return { row, created_at: 0, group: key, shares: [], happenings: [] };
  const { created_at, group } = task;
  return {
    // A key with no value takes room too, in each of thousands.
    row: withLiveLanding(defined(row), task),
    created_at,
    project: task.project,
    group,
    shares: sharesOf(task, row.status),
    happenings: happeningsOf(task, row),
  };
}

export function placeOf(
  { key, seen, reply }: Entry,
  names: GroupNames,
): Omit<Row, keyof Entry['reply']> & { created_at: string } {
  if (!seen) return { key, project: '', title: '', created_at: iso(0) };
  const { task } = seen;
  const group = task.group === key ? undefined : task.group;
  const start = bestEffort(() => readRange(promptFile(key), 0, 8 * TITLE_CHARS).toString()) ?? '';
  const hasWorktree = task.worktree && !task.worktree.is_remote && !!reply.changed_files?.length;
  return {
    key,
    name: task.name,
    project: task.request.root,
    group,
    group_name: group && names(group),
    title: oneLine(maskedFor(task, task.follows ? start : fillPrompt(start, task.item, () => undefined)), TITLE_CHARS),
    created_at: iso(task.created_at),
    finished_at: isFinished(task.state) ? iso(task.state.finished_at) : undefined,
    after: task.after,
    sender: task.team?.from?.task,
    has_worktree: hasWorktree || undefined,
    is_applied: hasWorktree ? isApplied(task.worktree?.key) : undefined,
    grant: reply.held_for === 'approval' ? grantOf(task, (text) => maskedFor(task, text)) : undefined,
  };
}

function isApplied(key: string | undefined): true | undefined {
  const workspace = key && bestEffort(() => readWorkspace(key));
  return (workspace && hasLanded(workspace)) || undefined;
}

/** An apply writes nothing in the task's folder, so its row is not read again. This is looked up as the row is sent. */
function withLiveLanding(row: Row, { worktree }: Task): Row {
  if (!row.has_worktree) return row;
  return Object.defineProperty(row, 'is_applied', { enumerable: true, get: isApplied.bind(undefined, worktree?.key) });
}

export function runOf({ step, agent, model, outcome, ended_at, duration_ms, usage }: Attempt): Run {
  const { cause, detail } = outcome.phase === 'failed' ? outcome.failure : ({} as Partial<Run>);
  return { step, agent, model, status: outcome.phase, cause, detail, ended_at: iso(ended_at), duration_ms, usage };
}

function happeningsOf({ created_at, attempts, state }: Task, row: Row): Summary['happenings'] {
  const lastAt = isFinished(state) ? state.finished_at : (attempts.at(-1)?.ended_at ?? created_at);
  const words = (...parts: (string | undefined)[]): string | undefined =>
    briefly(parts.filter(Boolean).join(': ')) || undefined;
  const happenings: Summary['happenings'] = [{ at: created_at, type: 'submitted', text: row.title }];
  for (const attempt of attempts) {
    const { step, agent, status, cause, detail } = runOf(attempt);
    happenings.push({ at: attempt.ended_at - attempt.duration_ms, type: 'started', text: step ?? agent });
    if (attempt !== attempts.at(-1) || !isFinished(state))
      happenings.push({
        at: attempt.ended_at,
        type: 'attempt',
        text: words(`${step ?? agent} ${status}`, cause, detail),
      });
  }
  if (state.phase === 'running')
    happenings.push({ at: state.started_at, type: 'started', text: state.step ?? row.agent });
  if (row.status !== 'running' && row.status !== 'queued')
    happenings.push({ at: lastAt, type: row.status, text: words(row.held_for ?? row.cause, row.detail) });
  for (const warning of row.warnings ?? []) happenings.push({ at: lastAt, type: 'warning', text: words(warning) });
  return happenings;
}
