// The tasks of a command that is given no id.

import { SubagentError } from '../model/error.js';
import { bestEffort } from '../os/files.js';
import { readGroup } from '../store/groups.js';
import { readHistory } from '../store/history.js';
import { listMarked, type Mark } from '../store/marks.js';
import { type Entry, isAmong, isOf, loadEntries, namesIn, oldestFirst } from './entry.js';
import { currentProject, currentRoot, type Selection } from './select.js';

/** This project's tasks with that mark. A task is unread from its start, so the unfinished ones are unread too. */
export async function selectMarked(mark: Mark, agent: string | undefined): Promise<Selection> {
  const project = currentProject();
  const entries = await loadEntries(project, listMarked(project, mark), agent);
  if (agent) await checkFilter(agent, entries);
  const keys = oldestFirst(entries).map(({ key }) => key);
  const first = entries[0]?.seen?.task;
  const group = first && bestEffort(() => readGroup(first.group));
  // A review's verdict is that of all its reviewers together.
  const isReview = group?.is_review && group.tasks.toSorted().join() === keys.toSorted().join();
  return { project, keys, group: isReview ? group : undefined, isBare: true };
}

/** A misspelt name in `--agent` would say that nothing is running. `matches` are the tasks that it has found. */
export async function checkFilter(agent: string, matches: Entry[]): Promise<void> {
  const unmatched = agent.split(',').filter((name) => !matches.some((entry) => isOf(entry, name)));
  if (unmatched.length === 0) return;
  const { loadSetup } = await import('../config/load.js');
  const { agentNames, personaNames } = await import('../config/profiles.js');
  const setup = await loadSetup(currentRoot());
  const known = [...agentNames(setup), ...(await personaNames(setup))];
  for (const name of unmatched) {
    if (isAmong(name, ...known) || (await hasHadTask(name))) continue;
    throw new SubagentError(
      'agent_not_found',
      `There is no agent named ${JSON.stringify(name)}`,
      'subagent-cli agents',
    );
  }
}

/** As a profile that is gone may have, or one of a queue's workers. */
async function hasHadTask(agent: string): Promise<boolean> {
  const project = currentProject();
  for (const key of readHistory(project, namesIn(agent)))
    if ((await loadEntries(project, [key], agent)).length > 0) return true;
  return false;
}
