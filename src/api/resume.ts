import { loadMaxParallel, loadSetup } from '../config/load.js';
import { type Resumption, resumeTasks } from '../engine/resume.js';
import { resumedAgent } from '../model/after-attempt.js';
import { SubagentError } from '../model/error.js';
import { CLI_BOUND_KEYS, without } from '../model/merge.js';
import type { ResumeOptions } from '../model/options.js';
import { isFinished } from '../model/task.js';
import { canApply } from '../model/transition.js';
import { type Attendance, accepted } from './accepted.js';
import { type Chain, envOf, renew } from './chain.js';
import { loadEntries, requireTask } from './entry.js';
import { agentOptionsOf } from './request.js';
import type { Response, SeveralReply, TaskReply } from './response.js';
import { requireIds, selectIds } from './select.js';

export async function resume(
  ids: string[],
  options: ResumeOptions,
  attendance: Attendance = {},
): Promise<Response<TaskReply | SeveralReply>> {
  if (options.wait && options.bg)
    throw new SubagentError('invalid_usage', '--wait contradicts --bg', 'Give only one of them');
  const selection = selectIds(requireIds(ids, 'resume'));
  const changes = agentOptionsOf(without(options, ['env']));
  const groups = new Map<string, Pick<Resumption, 'tasks' | 'givenEnv'>>();
  // Every task is checked before any is touched.
  for (const entry of await loadEntries(selection.project, selection.keys)) {
    const task = selection.isOneTask ? requireTask(entry) : entry.seen?.task;
    if (!task) continue;
    const group = groups.get(task.group) ?? { tasks: new Map(), givenEnv: {} };
    if (!canApply(task, 'resume') && !isFinished(task.state) && Object.keys(changes).length > 0) {
      const { task_id, status } = entry.reply;
      throw new SubagentError(
        'invalid_usage',
        `Task ${task_id} is ${status}, so its options cannot change`,
        `First: subagent-cli cancel ${task_id}`,
      );
    }
    if (!canApply(task, 'resume')) continue;
    const setup = await loadSetup(task.request.root);
    const requests = task.chain ?? [task.request];
    const chain = (await Promise.all(
      requests.map((before) =>
        renew(
          setup,
          before,
          before.agent === resumedAgent(task) ? changes : without(changes, CLI_BOUND_KEYS),
          options.env,
        ),
      ),
    )) as Chain;
    Object.assign(group.givenEnv, envOf([chain]));
    group.tasks.set(task.key, { chain: chain.map(({ request }) => request), attempts: task.attempts.length });
    groups.set(task.group, group);
  }
  const maxParallel = await loadMaxParallel();
  if (options.wait) attendance.onWait?.({ ownsWork: true });
  for (const [group, resumption] of groups) await resumeTasks({ ...resumption, group, maxParallel });
  return accepted(selection, !options.wait, options.max_chars, attendance);
}
