import { loadMaxParallel } from '../config/load.js';
import { type Resumption, resumeTasks } from '../engine/resume.js';
import { checkSandbox } from '../engine/sandbox.js';
import { findTask } from '../engine/team/conversation.js';
import { SubagentError } from '../model/error.js';
import { without } from '../model/merge.js';
import type { ResumeOptions } from '../model/options.js';
import { isFinished, type Task } from '../model/task.js';
import { isAnswered } from '../model/team.js';
import { ABANDONED, canApply, wasAbandoned } from '../model/transition.js';
import { type Attendance, accepted } from './accepted.js';
import { checkCosts } from './costed.js';
import { type Entry, loadWithMessages, requireTask } from './entry.js';
import { SUBMIT_AGAIN } from './next-step.js';
import { renewGroup } from './renewal.js';
import { agentOptionsOf } from './request.js';
import type { Response, SeveralReply, TaskReply } from './response.js';
import { requireIds, type Selection, selectIds } from './select.js';

export async function resume(
  ids: string[],
  options: ResumeOptions,
  attendance: Attendance = {},
): Promise<Response<TaskReply | SeveralReply>> {
  if (options.wait && options.bg)
    throw new SubagentError('invalid_usage', '--wait contradicts --bg', 'Give only one of them');
  await checkSandbox();
  const selection = selectIds(requireIds(ids, 'resume'));
  const entries = await loadTeams(selection);
  const changes = agentOptionsOf(without(options, ['env']));
  const hasChanges = Object.keys(changes).length > 0;
  const { max_parallel, max_cost } = options;
  const settings =
    max_parallel || max_cost ? { ...(max_parallel && { max_parallel }), ...(max_cost && { max_cost }) } : undefined;
  const groups = new Map<string, Task[]>();
  for (const entry of entries) {
    const task = selection.isOneTask && entries.length === 1 ? requireTask(entry) : entry.seen?.task;
    if (!task || isAnswered(task, findTask)) continue;
    if (wasAbandoned(task))
      throw new SubagentError('invalid_usage', `${entry.reply.task_id}: ${ABANDONED}`, SUBMIT_AGAIN);
    if (!canApply(task, 'resume') && !isFinished(task.state) && hasChanges) {
      const { task_id, status } = entry.reply;
      const detail = `Task ${task_id} is ${status}, so its options cannot change`;
      throw new SubagentError('invalid_usage', detail, `First: subagent-cli cancel ${task_id}`);
    }
    const isDue = canApply(task, 'resume') && (hasChanges || entry.reply.held_for !== 'approval');
    if (!isDue && (!settings || isFinished(task.state))) continue;
    groups.getOrInsert(task.group, []).push(task);
  }
  // Every task is checked before any is touched.
  const resumptions: Omit<Resumption, 'maxParallel'>[] = [];
  for (const [group, tasks] of groups) {
    const renewed = await renewGroup(group, tasks, changes, options.env);
    for (const { key, state } of tasks)
      if (!hasChanges && state.phase === 'held' && state.held_for === 'approval') renewed.tasks.delete(key);
    if (max_cost) for (const task of renewed.tasks.values()) checkCosts(task);
    resumptions.push({ group, settings, ...renewed });
  }
  const queued = [...groups.values()].flat().filter(({ request }) => request.options.queue);
  if (queued.length > 0) await (await import('./queue.js')).checkQueues(queued);
  const maxParallel = await loadMaxParallel();
  if (options.wait) attendance.onWait?.({ ownsWork: true });
  for (const resumption of resumptions) await resumeTasks({ ...resumption, maxParallel });
  return accepted(selection, !options.wait, options.max_chars, attendance);
}

/** A message goes on with its whole team, since its reply is of use only to its sender. */
function loadTeams({ project, keys, isOneTask }: Selection): Promise<Entry[]> {
  const one = isOneTask ? findTask(keys[0] as string) : undefined;
  if (one && one.state.phase !== 'completed' && isAnswered(one, findTask)) {
    const detail = `${one.team?.from?.member} has been told what became of this message, and has gone on`;
    throw new SubagentError('invalid_usage', detail, `subagent-cli send ${one.key} -- MESSAGE`);
  }
  return loadWithMessages(
    project,
    keys.map((key) => findTask(key)?.team?.from?.goal ?? key),
  );
}
