import type { Draft, Submission } from '../engine/submit.js';
import { SubagentError } from '../model/error.js';
import type { Group, Task } from '../model/task.js';
import { readGroup } from '../store/groups.js';
import { readPrompt, readTask } from '../store/tasks.js';
import { loadEntries } from './entry.js';
import { isFinishedStatus } from './response.js';
import { type Selection, selectKey } from './select.js';

/**
 * A repeated request under an unfinished name is the same work, so a caller may safely retry. `keys` is what each of
 * its names points to.
 */
export async function findRepeated(
  submission: Submission,
  keys: Map<string, string | undefined>,
): Promise<Selection | undefined> {
  const { project } = submission;
  for (const [name, key] of keys) {
    const entries = await loadEntries(project, selectKey(project, key)?.keys ?? []);
    const unfinished = entries.find(({ reply }) => !isFinishedStatus(reply.status))?.seen?.task;
    if (!unfinished) continue;
    const group = readGroup(unfinished.group);
    if (group && isSameGroup(group, submission)) return selectKey(project, group.key);
    const action = `Choose another id, or first: subagent-cli wait ${name} (or cancel ${name})`;
    throw new SubagentError('task_exists', `Task ${name} is not finished, and has another request`, action);
  }
  return undefined;
}

function isSameGroup(group: Group, { name, drafts, settings }: Submission): boolean {
  // A team's messages come after the tasks that were submitted.
  const extra = group.tasks[drafts.length];
  if (extra && !readTask(extra)?.team?.from) return false;
  if (group.name !== name || group.tasks.length < drafts.length || group.max_cost !== settings?.max_cost) return false;
  return drafts.every((draft, index) => {
    const task = readTask(group.tasks[index] as string);
    return task && isSameTask(task, draft, group) && readPrompt(task.key) === draft.prompt;
  });
}

function isSameTask(task: Task, draft: Draft, group: Group): boolean {
  const ownName = task.key === group.key ? undefined : task.name;
  const stored = [task.chain ?? [task.request], ownName, task.item, task.after, task.follows?.task, task.applies];
  const asked = [
    draft.chain,
    draft.name,
    draft.item,
    draft.after?.map((index) => group.tasks[index]),
    draft.follows?.task,
    draft.applies,
  ];
  return JSON.stringify(stored) === JSON.stringify(asked);
}
