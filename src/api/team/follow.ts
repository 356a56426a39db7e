import { findTask } from '../../engine/team/conversation.js';
import { isSettled, type Task } from '../../model/task.js';
import { isMessage, treeOf } from '../../model/team.js';
import { oneLine } from '../../model/text.js';
import { clearMark } from '../../store/marks.js';
import { attend } from '../attend.js';
import { loadEntries } from '../entry.js';
import { isFinishedStatus, type TaskReply } from '../response.js';
import { type Said, saidIn } from './transcript.js';

export interface Audience {
  onSaid(said: Said): void;
  /** A message that failed, an attempt after which there was another, or a gate that sent work back. */
  onTrouble(member: string, reply: Partial<TaskReply>): void;
  onNote(text: string): void;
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
    const news = tasks.flatMap((task) => newsOf(task, audience)).filter(({ at, id }) => at >= since && isNew(id));
    for (const one of news.sort((a, b) => a.at - b.at)) one.tell();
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

function newsOf(task: Task, audience: Audience): { id: string; at: number; tell(): void }[] {
  const { key, state, attempts } = task;
  const member = task.team?.member as string;
  const news = attempts.flatMap((attempt, index) => {
    const { step, outcome, ended_at: at, denied = [], warnings = [], changed_files = [] } = attempt;
    // The last one's failure is the task's own.
    if (outcome.phase === 'failed' && index === attempts.length - 1 && isSettled(state)) return [];
    const tell = (): void => {
      if (outcome.phase === 'failed')
        audience.onTrouble(member, { status: 'failed', ...outcome.failure, action: undefined });
      else if (!step && outcome.phase === 'completed') audience.onSaid(saidIn({ task, index, attempt }));
      for (const { tool, input, allow } of denied)
        audience.onNote(`${member} was not allowed ${input ?? tool}; that takes ${allow}`);
      for (const warning of warnings) audience.onNote(warning);
      // In a worktree, a sender's list has its members' changes too.
      const isOwn = !step && (!task.worktree || index === 0);
      if (isOwn && changed_files.length > 0)
        audience.onNote(oneLine(`${member} changed ${changed_files.join(', ')}`, 300));
    };
    return { id: `${key}/${index}`, at, tell };
  });
  if (!isMessage(task) || state.phase !== 'failed') return news;
  const tell = (): void => audience.onTrouble(member, { status: 'failed', ...state.failure, action: undefined });
  return [...news, { id: key, at: state.finished_at, tell }];
}
