import { isCommand } from '../model/step.js';
import { type Attempt, type Task, turnsOf } from '../model/task.js';
import { sumUsage, type Usage } from '../model/usage.js';
import type { UsageOptions } from '../model/verb-options.js';
import { listProjects, readHistory } from '../store/history.js';
import { loadEntries } from './entry.js';
import type { Totals, UsageReply } from './replies.js';
import { countsOf, EXIT, type Response, type Status } from './response.js';
import { currentProject } from './select.js';

/** One task's part in a row. After a fallback a task has a part in several, each with that agent's outcome. */
interface Share {
  key: string;
  status: Status;
  agent: string;
  model: string;
  day: string;
  usage?: Usage;
}

export async function usage({ since, by, all_projects, agent }: UsageOptions): Promise<Response<UsageReply>> {
  const from = since === undefined ? 0 : Date.now() - since;
  const shares: Share[] = [];
  for (const project of all_projects ? listProjects() : [currentProject()]) {
    for (const key of new Set(readHistory(project))) {
      const [entry] = await loadEntries(project, [key]);
      if (entry?.seen) shares.push(...sharesOf(entry.seen.task, entry.reply.status, from));
    }
  }
  const chosen = shares.filter((share) => !agent || share.agent === agent.toLowerCase());
  const labels = by && [...new Set(chosen.map((share) => share[by]))].sort();
  const rows =
    by && labels?.map((label) => ({ [by]: label, ...totalsOf(chosen.filter((share) => share[by] === label)) }));
  return { reply: { ...totalsOf(chosen), rows }, exitCode: EXIT.done };
}

/** Spending counts when its attempt ended, so an old task that was resumed today counts today. */
function sharesOf({ key, attempts, request, created_at, state }: Task, status: Status, from: number): Share[] {
  const share = (at: number, attempt?: Attempt): Share[] => {
    const agent = attempt?.agent ?? request.agent;
    const model = (attempt ? attempt.model : request.options.model) ?? `${agent} default`;
    const own = attempt && !attempt.step && agent !== request.agent ? attempt.outcome.phase : status;
    return at < from
      ? []
      : [{ key, status: own, agent, model, day: new Date(at).toISOString().slice(0, 10), usage: attempt?.usage }];
  };
  if (turnsOf({ attempts }).length === 0)
    return share('finished_at' in state ? state.finished_at : Math.max(created_at, from));
  const spenders = attempts.filter(({ step }) => !isCommand(step));
  return spenders.flatMap((attempt) => share(attempt.ended_at, attempt));
}

function totalsOf(shares: Share[]): Totals {
  const statuses = new Map(shares.map(({ key, status }) => [key, status]));
  return {
    tasks: statuses.size,
    counts: countsOf([...statuses.values()]),
    usage: sumUsage(shares.map((share) => share.usage)),
  };
}
