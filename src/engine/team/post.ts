import { messageOf } from '../../model/error.js';
import type { Failure } from '../../model/failure.js';
import { MAX_GROUP_TASKS } from '../../model/limits.js';
import type { Request } from '../../model/request.js';
import { route } from '../../model/route.js';
import { commandOf } from '../../model/step.js';
import type { Group, Task } from '../../model/task.js';
import { awaitedBy, DEFAULT_MAX_HOPS, type Member, othersOf, type Seat, threadOf, treeOf } from '../../model/team.js';
import { removeTree } from '../../os/files.js';
import { saveGroup } from '../../store/groups.js';
import { appendToHistory } from '../../store/history.js';
import { setMark } from '../../store/marks.js';
import { taskFolder } from '../../store/paths.js';
import { createTask } from '../../store/tasks.js';
import { answerOf } from '../prompt.js';
import type { Schedule } from '../schedule.js';

/**
 * Makes a task of each message that the sender's last turn has, and says why if it cannot. Their keys are on record
 * with that turn, and they count as sent once the group lists them, so after any kill each is sent exactly once.
 */
export function post(sender: Task, group: Group, schedule: Schedule): Failure | undefined {
  const keys = awaitedBy(sender);
  if (group.tasks.includes(keys[0] as string)) return undefined;
  const { from, member } = sender.team as Seat;
  const goal = from ? schedule.find(from.goal) : sender;
  const limit = goal?.request.options.max_hops ?? DEFAULT_MAX_HOPS;
  const hops = goal ? treeOf(goal, (key) => schedule.find(key)).length - 1 : 0;
  if (hops + keys.length > limit) {
    const detail = `The team is at hop ${hops} of ${limit}, so the message of ${member} to ${sender.attempts
      .at(-1)
      ?.sent?.map(({ to }) => to)
      .join(', ')} was kept back`;
    return { cause: 'max_turns', detail, action: 'If it is no loop: {resume all} --max-hops N' };
  }
  try {
    if (!goal) throw new Error('the task that has the goal has been removed');
    if (group.tasks.length + keys.length > MAX_GROUP_TASKS) throw new Error('the group has 10,000 tasks');
    const { messages } = route(answerOf(sender), othersOf(sender.team as Seat));
    const tasks = messages.map(({ to, text }, index) => {
      const task = messageTask(keys[index] as string, to, sender, goal);
      // A supervisor may have been killed while it made this.
      removeTree(taskFolder(task.key));
      setMark(task.project, 'unfinished', task.key);
      createTask(task, text);
      return task;
    });
    appendToHistory(group.project, tasks);
    saveGroup({ ...group, tasks: [...group.tasks, ...keys] });
    group.tasks.push(...keys);
    for (const task of tasks) schedule.add(task);
    return undefined;
  } catch (error) {
    return { cause: 'exit', detail: `Its messages could not be sent: ${messageOf(error)}`, action: '{resume all}' };
  }
}

function messageTask(key: string, to: string, sender: Task, goal: Task): Task {
  const { roster = [], names } = goal.team as Seat;
  const { chain, reviewer } = roster.find(({ name }) => name === to) as Member;
  const request = chain[0] as Request;
  const from = { member: (sender.team as Seat).member, task: sender.key, goal: goal.key, thread: threadOf(goal) };
  return {
    key,
    group: goal.group,
    project: goal.project,
    created_at: Date.now(),
    revision: 0,
    request,
    chain: chain.length > 1 ? chain : undefined,
    reviewer,
    team: { member: to, names, from },
    // The goal has set it up, and removes it.
    worktree: goal.worktree && { ...goal.worktree, setup: commandOf(goal, 'setup'), is_transient: undefined },
    needs_approval: request.options.approval || undefined,
    state: { phase: 'queued' },
    attempts: [],
    resumed_after: 0,
  };
}
