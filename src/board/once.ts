import { setTimeout as sleep } from 'node:timers/promises';
import { refusalOf } from '../api/refusal.js';
import { countsOf, exitCodeOf, type Response, type Status } from '../api/response.js';
import { loadSetup, refuseUntrusted, warningsOf } from '../config/load.js';
import { misuse } from '../model/error.js';
import { briefly } from '../model/text.js';
import { type Board, TICK_MS } from './board.js';
import type { Entry } from './entries.js';
import { statusOf, troubleOf } from './outcome.js';
import type { OnRest } from './runs.js';

const MAX_LISTED = 50;
const WORST_FIRST: Status[] = ['running', 'held', 'failed', 'cancelled', 'skipped'];

interface Line {
  entry: string;
  item?: string;
  task_id?: string;
  status: Status;
  [trouble: string]: string | undefined;
}

/** One round of each entry that is not paused, to its end. What an earlier server left open is finished too. */
export async function roundOnce(board: Board, signal: AbortSignal): Promise<Response<unknown>> {
  const [setup, entries] = [await loadSetup(board.root), await board.entries()];
  const former = board.former.beside(entries);
  if (entries.length === 0 && setup.untrusted) refuseUntrusted(setup.untrusted.folder, 'Any board here');
  if (entries.length + former.length === 0)
    throw misuse('The config has no board', 'Add `board:` with an entry, as docs/board.md shows');
  const lines = new Map<string, Line>();
  const turn = (entry: Entry, isFirst: boolean): Promise<boolean> => {
    const onRest: OnRest = (run, reply) => {
      const { held_for, error, cause, detail, action } = troubleOf(reply);
      const status = statusOf(reply);
      const head = { entry: entry.name, item: entry.config.source && run.title, task_id: run.key && run.id, status };
      lines.set(run.id, {
        ...head,
        held_for,
        error,
        cause,
        detail: detail && briefly(detail),
        action,
        pr_url: reply.pr_url,
      });
    };
    return board.turn(entry, entries, isFirst && !entry.config.paused ? 'by hand' : 'none', onRest).catch((error) => {
      lines.set(entry.name, { entry: entry.name, status: 'failed', ...refusalOf(error).toJSON() });
      return true;
    });
  };
  const complete = async (entry: Entry): Promise<void> => {
    for (let isFirst = true; !(await turn(entry, isFirst)); isFirst = false) {
      if (signal.aborted) return void lines.set(entry.name, { entry: entry.name, status: 'running' });
      await sleep(TICK_MS);
    }
  };
  // First, as their runs take up the room of the entries that have replaced them.
  await Promise.all(former.map(complete));
  await Promise.all(entries.map(complete));
  const all = [...lines.values()].sort((a, b) => Number(a.status === 'completed') - Number(b.status === 'completed'));
  const statuses = all.map(({ status }) => status);
  const reply = {
    status: WORST_FIRST.find((status) => statuses.includes(status)) ?? 'completed',
    counts: countsOf(statuses),
    tasks: all.slice(0, MAX_LISTED),
    omitted: Math.max(0, all.length - MAX_LISTED) || undefined,
    warnings: setup.untrusted && warningsOf(setup),
  };
  return { reply, exitCode: exitCodeOf(statuses) };
}
