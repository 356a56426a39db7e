import { newKey } from '../model/id.js';
import type { Group, Request, Task } from '../model/task.js';
import { transition } from '../model/transition.js';
import { bestEffort, removeTree } from '../os/files.js';
import { createGroup, removeGroup } from '../store/groups.js';
import { appendToHistory } from '../store/history.js';
import { clearMark, setMark } from '../store/marks.js';
import { moveName } from '../store/names.js';
import { type Tenure, takeOwnership } from '../store/owners.js';
import { taskFolder } from '../store/paths.js';
import { createTask } from '../store/tasks.js';
import { appendToThread } from '../store/threads.js';
import { commit } from './commit.js';
import type { GivenEnv } from './given-env.js';
import { handOver } from './hand-over.js';
import { leaveQueues, releaseSlots, requestSlots } from './slots.js';

export interface Submission {
  project: string;
  name?: string;
  /** What the name points to now. */
  previousKey?: string;
  prompt: string;
  /** For each task: its agent's request, then those of its fallbacks. */
  chains: Request[][];
  follows?: Task['follows'];
  givenEnv: GivenEnv;
  maxParallel: number;
}

/** Stores a group and starts its supervisor, all or nothing. `undefined` if another caller took the name first. */
export async function submit(submission: Submission): Promise<Group | undefined> {
  const { project, name, previousKey } = submission;
  const tasks = submission.chains.map(newKey);
  const group: Group = { key: tasks.length === 1 ? (tasks[0] as string) : newKey(), name, project, tasks };
  let [tenure, isNamed, isAccepted]: [Tenure | undefined, boolean, boolean] = [undefined, false, false];
  try {
    createGroup(group);
    tenure = takeOwnership(group.key) as Tenure;
    await storeTasks(group, tenure, submission);
    isNamed = name !== undefined && (await moveName(project, name, previousKey, group.key));
    if (name !== undefined && !isNamed) return undefined;
    await handOver(tenure, 'supervisor', submission.givenEnv);
    isAccepted = true;
    return group;
  } finally {
    if (!isAccepted) discard(group, tenure);
    if (!isAccepted && name && isNamed) await moveName(project, name, group.key, previousKey).catch(() => {});
  }
}

async function storeTasks(
  group: Group,
  tenure: Tenure,
  { prompt, chains, follows, maxParallel }: Submission,
): Promise<void> {
  const { project } = group;
  // The lists come first, so that a caller that is killed here leaves nothing that `cleanup` cannot find.
  appendToHistory(project, group.tasks);
  let hasSlot = true;
  for (const [index, key] of group.tasks.entries()) {
    setMark(project, 'unfinished', key);
    setMark(project, 'unread', key);
    const chain = chains[index] ?? [];
    const task: Task = {
      key,
      name: key === group.key ? group.name : undefined,
      group: group.key,
      project,
      created_at: Date.now(),
      revision: 0,
      request: chain[0] as Request,
      chain: chain.length > 1 ? chain : undefined,
      follows,
      state: { phase: 'queued' },
      attempts: [],
      resumed_after: 0,
    };
    if (follows) {
      // On record before it joins the thread, so that the next follow-up finds it there.
      createTask(task, prompt);
      appendToThread(follows.thread, key);
      const isBlocked = await (await import('./session.js')).blockerOf(task);
      if (!isBlocked && requestSlots(tenure, task, maxParallel) === 'taken') commit(task, { type: 'admit' });
      continue;
    }
    // The caller takes the slot, so that its reply can truly say whether the task runs or waits.
    hasSlot &&= requestSlots(tenure, task, maxParallel) === 'taken';
    createTask(hasSlot ? transition(task, { type: 'admit' }) : task, prompt);
  }
}

function discard(group: Group, tenure: Tenure | undefined): void {
  for (const key of group.tasks) {
    bestEffort(() => removeTree(taskFolder(key)));
    bestEffort(() => releaseSlots(key));
    clearMark(group.project, 'unfinished', key);
    clearMark(group.project, 'unread', key);
  }
  if (tenure) bestEffort(() => leaveQueues(tenure));
  bestEffort(() => removeGroup(group.key));
}
