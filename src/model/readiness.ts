import { isFinished, isSettled, type Task } from './task.js';
import { awaitedBy } from './team.js';
import type { Change } from './transition.js';

/** What its inputs mean for a task that has not started: a change, or that it may start or must wait as it is. */
export function readinessOf(
  task: Task,
  find: (key: string) => Task | undefined,
  at: number,
): Change | 'ready' | 'waits' {
  const { state } = task;
  let [isWaiting, held]: [boolean, Task | undefined] = [false, undefined];
  for (const key of task.after ?? []) {
    const input = find(key);
    if (input?.state.phase === 'completed') continue;
    if (!input || isFinished(input.state)) {
      const fate = input ? `did not complete (${input.state.phase})` : 'has been removed';
      return { type: 'skip', detail: `It comes after ${input?.name ?? key}, which ${fate}`, at };
    }
    isWaiting = true;
    if (isSettled(input.state)) held ??= input;
  }
  const messages = awaitedBy(task).flatMap((key) => find(key) ?? []);
  for (const message of messages.filter(({ state }) => !isFinished(state))) {
    isWaiting = true;
    if (isSettled(message.state)) held ??= message;
  }
  if (state.phase === 'held' && state.held_for !== 'limit_reset')
    return state.behind && !held ? { type: 'requeue' } : 'waits';
  // Or a `wait` would never return.
  if (held?.state.phase === 'held' && held.state.held_for !== 'limit_reset') {
    const detail = `It ${messages.length > 0 ? 'waits for' : 'comes after'} ${held.name ?? held.key}, which is held`;
    return { type: 'hold', hold: { held_for: held.state.held_for, detail, behind: held.key } };
  }
  if (isWaiting) return 'waits';
  // A message that ran out of hops ends its senders too, each with its own messages still open for `resume`.
  const spent = messages.find((message) => awaitedBy(message).length > 0)?.state;
  if (spent?.phase === 'failed' && spent.failure.cause === 'max_turns')
    return { type: 'fail', failure: spent.failure, at };
  if (!task.needs_approval) return 'ready';
  const { approval_timeout } = task.request.options;
  const expires_at = approval_timeout ? at + approval_timeout : undefined;
  return { type: 'hold', hold: { held_for: 'approval', detail: 'It waits for approval', expires_at } };
}
