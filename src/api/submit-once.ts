import { type Submission, submit } from '../engine/submit.js';
import { SubagentError } from '../model/error.js';
import { keyOfName } from '../store/names.js';
import { readPrompt } from '../store/tasks.js';
import { loadEntries } from './entry.js';
import { isFinishedStatus } from './response.js';
import { type Selection, selectKey } from './select.js';

/** A repeated request under an unfinished name is the same task, so a caller may safely retry. */
export async function submitOnce(submission: Submission): Promise<{ selection: Selection; previous?: string }> {
  const { project, name } = submission;
  const previousKey = name === undefined ? undefined : keyOfName(project, name);
  const existing = selectKey(project, previousKey);
  const entries = await loadEntries(project, existing?.keys ?? []);
  if (existing && entries.some(({ reply }) => !isFinishedStatus(reply.status))) {
    const requests = entries.map(({ seen }) => seen?.task.chain ?? [seen?.task.request]);
    const isSame =
      JSON.stringify(requests) === JSON.stringify(submission.chains) &&
      entries.every(({ seen }) => seen?.task.follows?.task === submission.follows?.task);
    if (isSame && existing.keys.every((key) => readPrompt(key) === submission.prompt)) return { selection: existing };
    const action = `Choose another --task-id, or first: subagent-cli wait ${name} (or cancel ${name})`;
    throw new SubagentError('task_exists', `Task ${name} is not finished, and has another request`, action);
  }
  const group = await submit({ ...submission, previousKey });
  if (!group) return submitOnce(submission);
  const isOneTask = group.tasks.length === 1;
  const selection = { project, keys: group.tasks, group: isOneTask ? undefined : group, isOneTask };
  return { selection, previous: existing && previousKey };
}
