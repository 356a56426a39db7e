import { loadMaxParallel } from '../config/load.js';
import { isAbandoned } from '../engine/abandoned.js';
import { cancelTasks, untilAnswered } from '../engine/cancel.js';
import { ownDepth } from '../engine/nesting.js';
import { resumeTasks } from '../engine/resume.js';
import { checkSandbox } from '../engine/sandbox.js';
import { SubagentError } from '../model/error.js';
import type { ApproveOptions } from '../model/options.js';
import type { Task } from '../model/task.js';
import { ABANDONED } from '../model/transition.js';
import { wake } from '../os/kill.js';
import { leaveRequest } from '../store/inbox.js';
import { checkOwner, currentTenure } from '../store/owners.js';
import { type Attendance, accepted } from './accepted.js';
import { loadEntries } from './entry.js';
import { SUBMIT_AGAIN } from './next-step.js';
import { renewGroup } from './renewal.js';
import type { Response, SeveralReply, TaskReply } from './response.js';
import { requireIds, selectIds } from './select.js';

export async function approve(
  ids: string[],
  options: ApproveOptions,
  attendance: Attendance = {},
): Promise<Response<TaskReply | SeveralReply>> {
  if (ownDepth() > 0)
    throw new SubagentError('invalid_usage', 'A worker cannot answer an approval', 'Leave that to the user');
  if (!options.reject) await checkSandbox();
  const selection = selectIds(requireIds(ids, 'approve'));
  const entries = await loadEntries(selection.project, selection.keys);
  const held = entries.flatMap(({ seen, reply }) =>
    reply.held_for === 'approval' && seen?.task.needs_approval ? [seen.task] : [],
  );
  const asked = held.filter(({ state }) => state.phase === 'held' && !('behind' in state && state.behind));
  if (asked.length === 0)
    throw new SubagentError(
      'invalid_usage',
      `Nothing in ${ids.join(' ')} waits for approval`,
      `subagent-cli status ${ids.join(' ')}`,
    );
  const partial = options.reject ? undefined : asked.find(isAbandoned);
  if (partial) throw new SubagentError('invalid_usage', `${partial.group}: ${ABANDONED}`, `Cancel it. ${SUBMIT_AGAIN}`);
  if (options.reject) await cancelTasks(asked.map(({ key }) => key));
  else {
    if (options.wait) attendance.onWait?.({ ownsWork: true });
    for (const group of new Set(asked.map((task) => task.group)))
      await release(
        group,
        asked.filter((task) => task.group === group),
        options.env,
      );
  }
  return accepted(selection, !options.wait, options.max_chars, attendance);
}

/** Its supervisor has waited with the environment of whoever started it. If that is gone, ours takes its place. */
async function release(group: string, tasks: Task[], typedEnv: string[] | undefined): Promise<void> {
  const { owner, liveness } = checkOwner(currentTenure(group));
  const isSupervised = liveness !== 'dead' && owner?.role === 'supervisor';
  const givenEnv = isSupervised ? undefined : (await renewGroup(group, tasks, {}, typedEnv)).givenEnv;
  for (const { key } of tasks) leaveRequest(group, `request-approve-${key}`);
  if (givenEnv) await resumeTasks({ group, tasks: new Map(), givenEnv, maxParallel: await loadMaxParallel() });
  else if (owner?.identity) wake(owner.identity);
  await untilAnswered(tasks, 'approve');
}
