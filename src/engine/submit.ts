import { newKey } from '../model/id.js';
import type { Issue } from '../model/remote.js';
import type { Request } from '../model/request.js';
import type { Group, GroupSettings, Task } from '../model/task.js';
import { transition } from '../model/transition.js';
import type { Worktree } from '../model/worktree.js';
import { bestEffort, removeTree } from '../os/files.js';
import { createGroup, removeGroup } from '../store/groups.js';
import { appendToHistory } from '../store/history.js';
import { clearMark, setMark } from '../store/marks.js';
import { moveName } from '../store/names.js';
import { firstOwnership, type Tenure } from '../store/owners.js';
import { taskFolder, worktreeFolder } from '../store/paths.js';
import { createTask, saveIssue } from '../store/tasks.js';
import { appendToThread } from '../store/threads.js';
import { commit } from './commit.js';
import type { GivenEnv } from './given-env.js';
import { handOver } from './hand-over.js';
import { leaveQueues, releaseSlots, slotTaker } from './slots.js';

/** A task before it has a key. It names earlier drafts by their place in the list. */
export interface Draft
  extends Pick<
    Task,
    | 'name'
    | 'item'
    | 'reviewer'
    | 'team'
    | 'follows'
    | 'needs_approval'
    | 'rebases'
    | 'applies'
    | 'gate'
    | 'is_borrowed'
  > {
  prompt: string;
  issue?: Issue & { text: string };
  /** Its agent's request, then those of its fallbacks. */
  chain: Request[];
  after?: number[];
  results?: Record<string, number[]>;
  /** Without a key, it is a new one. */
  worktree?: Omit<Worktree, 'key' | 'path'> & Partial<Worktree>;
}

export interface Submission {
  project: string;
  name?: string;
  drafts: Draft[];
  settings?: GroupSettings;
  /** It answers as a group, even with one task. */
  isGroup?: boolean;
  givenEnv: GivenEnv;
  maxParallel: number;
  /** In the place of starting a supervisor, once all is stored. */
  handOver?: typeof handOver;
}

/**
 * Stores a group and starts its supervisor, all or nothing. `previous` is what each name points to now, and the
 * result is `undefined` if another caller took one first.
 */
export async function submit(
  submission: Submission,
  previous: Map<string, string | undefined>,
): Promise<Group | undefined> {
  const { project, name, drafts, isGroup } = submission;
  const keys = drafts.map(newKey);
  const group: Group = {
    key: isGroup ? newKey() : (keys[0] as string),
    name,
    project,
    tasks: keys,
    ...submission.settings,
  };
  const tasks = drafts.map((draft, index) => taskOf(draft, keys[index] as string, group));
  const moved: [name: string, key: string][] = [];
  const bases = tasks.some(({ key, worktree }) => worktree?.key === key) ? await import('./bases.js') : undefined;
  let [tenure, isAccepted]: [Tenure | undefined, boolean] = [undefined, false];
  try {
    tenure = firstOwnership(group.key);
    createGroup(group);
    await storeTasks(tasks, tenure, submission);
    await bases?.pinBases(tasks);
    for (const { name, key } of isGroup ? [group, ...tasks] : [group]) {
      if (name === undefined) continue;
      if (!(await moveName(project, name, previous.get(name), key))) return undefined;
      moved.push([name, key]);
    }
    await (submission.handOver ?? handOver)(tenure, 'supervisor', submission.givenEnv);
    isAccepted = true;
    return group;
  } finally {
    if (!isAccepted) {
      discard(group, tenure);
      for (const [name, key] of moved) await moveName(project, name, key, previous.get(name)).catch(() => {});
      await bases?.dropRefs(tasks.flatMap(({ worktree }) => worktree ?? [])).catch(() => {});
    }
  }
}

function taskOf(
  { prompt: _, chain, after, results, worktree, issue, ...fields }: Draft,
  key: string,
  group: Group,
): Task {
  const keysAt = (indexes: number[]): string[] => indexes.map((index) => group.tasks[index] as string);
  return {
    key,
    ...fields,
    issue: issue && { number: issue.number, title: issue.title },
    name: key === group.key ? group.name : fields.name,
    group: group.key,
    project: group.project,
    created_at: Date.now(),
    revision: 0,
    request: chain[0] as Request,
    chain: chain.length > 1 ? chain : undefined,
    after: after && keysAt(after),
    results: results && Object.fromEntries(Object.entries(results).map(([id, indexes]) => [id, keysAt(indexes)])),
    worktree: worktree && { key, path: worktreeFolder(key), ...worktree },
    state: { phase: 'queued' },
    attempts: [],
    resumed_after: 0,
  };
}

async function storeTasks(
  tasks: Task[],
  tenure: Tenure,
  { project, drafts, settings, maxParallel }: Submission,
): Promise<void> {
  // The lists come first, so that a caller that is killed here leaves nothing that `cleanup` cannot find.
  appendToHistory(project, tasks);
  // The caller takes the slots, so that its reply can truly say whether a task runs or waits.
  const takeSlots = slotTaker(tenure, maxParallel, settings?.max_parallel);
  const [stored, twins] = [new Map<string, Task>(), new Map<string, string>()];
  const { readinessOf } = tasks.some((task) => task.needs_approval)
    ? await import('../model/readiness.js')
    : { readinessOf: undefined };
  for (const [index, task] of tasks.entries()) {
    const { key, follows } = task;
    const { prompt, issue } = drafts[index] as Draft;
    setMark(project, 'unfinished', key);
    setMark(project, 'unread', key);
    const readiness = readinessOf?.(task, (input) => stored.get(input), Date.now());
    const change =
      typeof readiness === 'object' ? readiness : !follows && takeSlots(task) && ({ type: 'admit' } as const);
    const first = change ? transition(task, change) : task;
    if (issue) saveIssue(key, issue.text);
    createTask(first, prompt, twins.get(prompt));
    twins.set(prompt, key);
    stored.set(key, first);
    if (!follows) continue;
    // On record before it joins the thread, so that the next follow-up finds it there.
    appendToThread(follows.thread, key);
    if (!(await (await import('./session.js')).blockerOf(task)) && takeSlots(task)) commit(task, { type: 'admit' });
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
