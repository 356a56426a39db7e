import { setTimeout as sleep } from 'node:timers/promises';
import { SubagentError } from '../model/error.js';
import type { Request } from '../model/task.js';
import { canApply } from '../model/transition.js';
import { bestEffort } from '../os/files.js';
import { wake } from '../os/kill.js';
import { requireGroup } from '../store/groups.js';
import { clearRequest, leaveRequest } from '../store/inbox.js';
import { setMark } from '../store/marks.js';
import { currentTenure, readOwner, releaseOwnership, type Tenure, takeOwnership } from '../store/owners.js';
import { readTask } from '../store/tasks.js';
import { appendToThread, readThread } from '../store/threads.js';
import { commit } from './commit.js';
import type { GivenEnv } from './given-env.js';
import { handOver } from './hand-over.js';
import { recoverTask } from './recover.js';
import { blockerOf } from './session.js';
import { requestSlots } from './slots.js';

const PATIENCE_MS = 15_000;

export interface Resumption {
  group: string;
  /** By task key: the request to continue with, and how many attempts the task had when it was chosen. */
  tasks: Map<string, { chain: Request[]; attempts: number }>;
  givenEnv: GivenEnv;
  maxParallel: number;
}

/** Puts tasks back in the queue, under a new supervisor that has this caller's environment. */
export async function resumeTasks({ group, tasks, givenEnv, maxParallel }: Resumption): Promise<void> {
  const keys = requireGroup(group).tasks;
  const { tenure, wasSupervised } = await acquire(group);
  try {
    let hasSlot = true;
    for (const key of keys) {
      const stored = bestEffort(() => readTask(key));
      // What a live supervisor had queued stays queued; what a dead one had is held.
      const task =
        stored && !(wasSupervised && (stored.state.phase === 'queued' || stored.state.phase === 'held'))
          ? await recoverTask(stored)
          : stored;
      const chosen = tasks.get(key);
      // Of several resumes at once, the later ones find that the task has moved on.
      if (!task || chosen?.attempts !== task.attempts.length || !canApply(task, 'resume')) continue;
      clearRequest(group, `request-cancel-${key}`);
      setMark(task.project, 'unfinished', key);
      setMark(task.project, 'unread', key);
      const queued = commit(task, { type: 'resume', chain: chosen.chain });
      const thread = task.follows?.thread ?? key;
      if (readThread(thread).length > 1) appendToThread(thread, key);
      hasSlot &&= !(await blockerOf(queued)) && requestSlots(tenure, queued, maxParallel) === 'taken';
      if (hasSlot) commit(queued, { type: 'admit' });
    }
    await handOver(tenure, 'supervisor', givenEnv);
  } catch (error) {
    releaseOwnership(tenure);
    throw error;
  }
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
