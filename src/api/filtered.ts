// The tasks of a command that is given no id.

import { SubagentError } from '../model/error.js';
import { bestEffort } from '../os/files.js';
import { readGroup } from '../store/groups.js';
import { readHistory } from '../store/history.js';
import { listMarked, type Mark } from '../store/marks.js';
import { isAmong, loadEntries, oldestFirst } from './entry.js';
import { currentProject, currentRoot, type Selection } from './select.js';

/** This project's tasks with that mark. A task is unread from its start, so the unfinished ones are unread too. */
export async function selectMarked(mark: Mark, agent: string | undefined): Promise<Selection> {
  const project = currentProject();
  const entries = await loadEntries(project, listMarked(project, mark), agent);
  if (agent && entries.length === 0) await checkFilter(agent);
  const keys = oldestFirst(entries).map(({ key }) => key);
  const first = entries[0]?.seen?.task;
  const group = first && bestEffort(() => readGroup(first.group));
  // A review's verdict is that of all its reviewers together.
  const isReview = group?.is_review && group.tasks.toSorted().join() === keys.toSorted().join();
  return { project, keys, group: isReview ? group : undefined, isBare: true };
}

/** For an `--agent` that has matched no task: a misspelt name would say that nothing is running. */
export async function checkFilter(agent: string): Promise<void> {
  const { loadSetup } = await import('../config/load.js');
  const { agentNames, personaNames } = await import('../config/profiles.js');
  const [setup, project] = [await loadSetup(currentRoot()), currentProject()];
  if (isAmong(agent, ...agentNames(setup), ...(await personaNames(setup)))) return;
  // A profile that is gone, or one of a queue's workers.
  for (const key of readHistory(project)) if ((await loadEntries(project, [key], agent)).length > 0) return;
  throw new SubagentError('agent_not_found', `There is no agent named ${JSON.stringify(agent)}`, 'subagent-cli agents');
}
