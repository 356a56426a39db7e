import { setTimeout as sleep } from 'node:timers/promises';
import { SubagentError } from '../model/error.js';
import type { Request } from '../model/request.js';
import { type GroupSettings, isSettled, type Task } from '../model/task.js';
import { isAnswered, isMessage, type Member } from '../model/team.js';
import { canApply } from '../model/transition.js';
import { bestEffort } from '../os/files.js';
import { wake } from '../os/kill.js';
import { requireGroup, saveGroup } from '../store/groups.js';
import { clearRequest, leaveRequest } from '../store/inbox.js';
import { saveLanding } from '../store/landings.js';
import { setMark } from '../store/marks.js';
import { currentTenure, readOwner, releaseOwnership, type Tenure, takeOwnership } from '../store/owners.js';
import { readTask } from '../store/tasks.js';
import { appendToThread, readThread } from '../store/threads.js';
import { commit } from './commit.js';
import type { GivenEnv } from './given-env.js';
import { handOver } from './hand-over.js';
import { recoverTask } from './recover.js';
import { blockerOf } from './session.js';
import { slotTaker } from './slots.js';

const PATIENCE_MS = 15_000;

export interface Resumption {
  group: string;
  /** By task key: the requests to continue with, and how many attempts the task had when they were chosen. */
  tasks: Map<string, { chain: Request[]; reviewer?: Request; roster?: Member[]; attempts: number }>;
  /** For all the group's tasks that may yet run. */
  givenEnv: GivenEnv;
  maxParallel: number;
  settings?: GroupSettings;
}

/** Puts tasks back in the queue, under a new supervisor that has this caller's environment. */
export async function resumeTasks({ group: key, tasks, givenEnv, maxParallel, settings }: Resumption): Promise<void> {
  const group = { ...requireGroup(key), ...settings };
  const { tenure, wasSupervised } = await acquire(key);
  try {
    if (settings) saveGroup(group);
    clearRequest(key, 'request-stop-apply');
    const all = await recoverAll(group.tasks, wasSupervised);
    const running = all.filter(({ state }) => state.phase === 'running').length;
    const takeSlots = slotTaker(tenure, maxParallel, group.max_parallel && group.max_parallel - running);
    const byKey = new Map(all.map((task) => [task.key, task]));
    for (const task of all) {
      const chosen = isAnswered(task, (other) => byKey.get(other)) ? undefined : tasks.get(task.key);
      // Of several resumes at once, the later ones find that the task has moved on.
      if (chosen?.attempts !== task.attempts.length || !canApply(task, 'resume')) continue;
      const queued = requeue(task, chosen);
      if (!(await blockerOf(queued)) && takeSlots(queued)) commit(queued, { type: 'admit' });
    }
    await handOver(tenure, 'supervisor', givenEnv);
  } catch (error) {
    releaseOwnership(tenure);
    throw error;
  }
}

/** What a live supervisor had queued stays queued; what a dead one had is held. */
async function recoverAll(keys: string[], wasSupervised: boolean): Promise<Task[]> {
  const tasks: Task[] = [];
  for (const key of keys) {
    const stored = bestEffort(() => readTask(key));
    const isKept = wasSupervised && (stored?.state.phase === 'queued' || stored?.state.phase === 'held');
    if (stored) tasks.push(isKept ? stored : await recoverTask(stored));
  }
  return tasks;
}

function requeue(
  task: Task,
  { chain, reviewer, roster }: { chain: Request[]; reviewer?: Request; roster?: Member[] },
): Task {
  const { key, group, project, follows } = task;
  clearRequest(group, `request-cancel-${key}`);
  if (task.applies) saveLanding(group, undefined);
  setMark(project, 'unfinished', key);
  if (!isMessage(task)) setMark(project, 'unread', key);
  const queued = commit(task, { type: 'resume', chain, reviewer, roster });
  const thread = follows?.thread ?? key;
  // One that waited for a limit has kept its place.
  if (isSettled(task.state) && readThread(thread).length > 1) appendToThread(thread, key);
  return queued;
}

async function acquire(group: string): Promise<{ tenure: Tenure; wasSupervised: boolean }> {
  let wasSupervised = false;
  for (let waited = 0; waited < PATIENCE_MS; waited += 10) {
    const tenure = takeOwnership(group);
    if (tenure) return { tenure, wasSupervised };
    const current = currentTenure(group);
    const owner = readOwner(current);
    if (owner?.identity && owner.role !== 'caller') {
      wasSupervised = true;
      leaveRequest(group, `request-hand-over-${current.epoch}`);
      wake(owner.identity);
    }
    await sleep(10);
  }
  clearRequest(group, `request-hand-over-${currentTenure(group).epoch}`);
  const detail = `Group ${group} still has a supervisor, which did not hand it over`;
  throw new SubagentError('task_exists', detail, `subagent-cli wait ${group}, then resume again`);
}
