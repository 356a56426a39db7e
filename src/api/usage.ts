import { isCommand } from '../model/step.js';
import { type Attempt, type Task, turnsOf } from '../model/task.js';
import { sumUsage, type Usage } from '../model/usage.js';
import type { UsageOptions } from '../model/verb-options.js';
import { listProjects, readHistory } from '../store/history.js';
import { isAmong, loadEntries } from './entry.js';
import type { Totals, UsageReply } from './replies.js';
import { countsOf, EXIT, type Response, type Status } from './response.js';
import { currentProject } from './select.js';

/** One task's part in a row. After a fallback a task has a part in several, each with that agent's outcome. */
export interface Share {
  key: string;
  status: Status;
  agent: string;
  persona?: string;
  model: string;
  /** Left out for a task that has yet to start, and so counts as of now. */
  at?: number;
  day: string;
  usage?: Usage;
}

export async function usage(options: UsageOptions): Promise<Response<UsageReply>> {
  const shares: Share[] = [];
  for (const project of options.all_projects ? listProjects() : [currentProject()]) {
    for (const key of new Set(readHistory(project))) {
      const [entry] = await loadEntries(project, [key]);
      if (entry?.seen) shares.push(...sharesOf(entry.seen.task, entry.reply.status));
    }
  }
  return { reply: addUp(shares, options), exitCode: EXIT.done };
}

export function addUp(shares: Share[], { since, by, agent }: UsageOptions): UsageReply {
  const from = since === undefined ? 0 : Date.now() - since;
  const chosen = shares.filter(
    (share) => (share.at ?? from) >= from && (!agent || isAmong(agent, share.agent, share.persona)),
  );
  const labels = by && [...new Set(chosen.map((share) => share[by]))].sort();
  const rows =
    by && labels?.map((label) => ({ [by]: label, ...totalsOf(chosen.filter((share) => share[by] === label)) }));
  return { ...totalsOf(chosen), rows };
}

/** Spending counts when its attempt ended, so an old task that was resumed today counts today. */
export function sharesOf({ key, attempts, request, state }: Task, status: Status): Share[] {
  const share = (at: number | undefined, attempt?: Attempt): Share => {
    const agent = attempt?.agent ?? request.agent;
    const model = (attempt ? attempt.model : request.options.model) ?? `${agent} default`;
    const own = attempt && !attempt.step && agent !== request.agent ? attempt.outcome.phase : status;
    const day = new Date(at ?? Date.now()).toISOString().slice(0, 10);
    return {
      key,
      status: own,
      agent,
      persona: attempt?.step ? undefined : request.options.persona,
      model,
      at,
      day,
      usage: attempt?.usage,
    };
  };
  if (turnsOf({ attempts }).length === 0) return [share('finished_at' in state ? state.finished_at : undefined)];
  return attempts.filter(({ step }) => !isCommand(step)).map((attempt) => share(attempt.ended_at, attempt));
}

function totalsOf(shares: Share[]): Totals {
  const statuses = new Map(shares.map(({ key, status }) => [key, status]));
  return {
    tasks: statuses.size,
    counts: countsOf([...statuses.values()]),
    usage: sumUsage(shares.map((share) => share.usage)),
  };
}
