import { findTask, turnsIn } from '../../engine/team/conversation.js';
import { isSettled, type Task } from '../../model/task.js';
import { treeOf } from '../../model/team.js';
import { clearMark } from '../../store/marks.js';
import { attend } from '../attend.js';
import { loadEntries } from '../entry.js';
import { isFinishedStatus, type TaskReply } from '../response.js';
import { type Said, saidIn } from './transcript.js';

export interface Audience {
  onSaid(said: Said): void;
  /** A task that did not complete, or a gate that sent work back. */
  onTrouble(member: string, reply: Partial<TaskReply>): void;
  onWaiting(pending: Task[]): void;
  cancelSignal: AbortSignal;
}

/** Tells all that happens for a goal, from the time `since`, each thing once and in order. Returns how it ended. */
export async function followGoal(key: string, since: number, audience: Audience): Promise<TaskReply | undefined> {
  const told = new Set<string>();
  const isNew = (what: string): boolean => told.size < told.add(what).size;
  const tell = async (): Promise<TaskReply | undefined> => {
    const goal = findTask(key);
    const tasks = goal ? treeOf(goal, findTask) : [];
    const news: { at: number; tell(): void }[] = [];
    for (const turn of turnsIn(tasks)) {
      const { outcome, ended_at: at } = turn.attempt;
      if (outcome.phase === 'completed' && isNew(`${turn.task.key}/${turn.index}`))
        news.push({ at, tell: () => audience.onSaid(saidIn(turn)) });
    }
    for (const task of tasks) {
      const member = task.team?.member as string;
      for (const [index, { step, outcome, ended_at: at }] of task.attempts.entries()) {
        const isLast = index === task.attempts.length - 1 && isSettled(task.state);
        if (step && outcome.phase === 'failed' && !isLast && isNew(`${task.key}/${index}`))
          news.push({
            at,
            tell: () => audience.onTrouble(member, { status: 'failed', cause: step, detail: outcome.failure.detail }),
          });
      }
      const { state } = task;
      if (task === goal || state.phase !== 'failed' || !isNew(task.key)) continue;
      const { cause, detail } = state.failure;
      news.push({ at: state.finished_at, tell: () => audience.onTrouble(member, { status: 'failed', cause, detail }) });
    }
    for (const one of news.sort((a, b) => a.at - b.at)) if (one.at >= since) one.tell();
    return goal && isSettled(goal.state) ? (await loadEntries(goal.project, [key]))[0]?.reply : undefined;
  };
  await attend([key], {
    cancelSignal: audience.cancelSignal,
    async onRound(pending) {
      await tell();
      audience.onWaiting(pending.map(({ task }) => task));
    },
  });
  const reply = await tell();
  if (reply && isFinishedStatus(reply.status)) clearMark(findTask(key)?.project ?? '', 'unread', key);
  return reply;
}
