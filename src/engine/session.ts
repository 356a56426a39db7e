import { randomUUID } from 'node:crypto';
import type { Failure } from '../model/failure.js';
import { keepsSessions } from '../model/request.js';
import { isSettled, type Session, type SessionStart, sessionOf, type Task, turnsOf } from '../model/task.js';
import { awaitedBy } from '../model/team.js';
import { readThread } from '../store/threads.js';
import { type Observation, observe } from './observe.js';

export const NO_SESSION: Failure = {
  cause: 'session',
  detail: 'The task that this one follows ended without a session of this agent',
  action: 'Resume that task if it failed, and send the message again',
};

/** The tasks of its thread that were sent before it; `undefined` for one that has been removed. */
async function turnsBefore(task: Task): Promise<(Observation | undefined)[]> {
  const keys = readThread(task.follows?.thread ?? task.key);
  const earlier = keys.slice(0, Math.max(0, keys.lastIndexOf(task.key)));
  // A task that was resumed has gone to the back.
  const distinct = earlier.filter((key, index) => key !== task.key && keys.lastIndexOf(key) === index);
  return Promise.all(distinct.map((key) => observe(key).catch(() => undefined)));
}

/** The key of a task that must end first, since a session takes one turn at a time. */
export async function blockerOf(task: Task): Promise<string | undefined> {
  const goal = task.team?.from && (await observe(task.team.from.goal).catch(() => undefined))?.task;
  if (goal) return blockerOf(goal);
  // A goal that is under way has had its turn, and would else read a long chat at each hop.
  if (task.team && task.attempts.length > task.resumed_after) return undefined;
  const earlier = (await turnsBefore(task)).flatMap((seen) => seen?.task ?? []);
  // A member may be at work for a goal that is held.
  for (const sender of earlier) {
    const messages = await Promise.all(awaitedBy(sender).map((key) => observe(key).catch(() => undefined)));
    earlier.push(...messages.flatMap((seen) => seen?.task ?? []));
  }
  return earlier.findLast(({ state }) => !isSettled(state))?.key;
}

/** The session of the next attempt, or `'missing'` for a follow-up to a task that never got one. */
export async function sessionFor(task: Task, needsId: boolean): Promise<SessionStart | 'missing' | undefined> {
  const { options } = task.request;
  if (!keepsSessions(task.request)) return needsId ? { id: randomUUID(), mode: 'new', totals: {} } : undefined;
  const ofMember = task.team && (await memberSession(task));
  if (ofMember) return ofMember;
  const own = task.team ? undefined : sessionOf(task);
  if (own) return withTotals(task, { id: own, mode: 'resume' });
  const hasLostIt = turnsOf(task).some(
    ({ outcome }) => outcome.phase === 'failed' && outcome.failure.cause === 'session',
  );
  // A session belongs to the agent that it was asked of, never to a fallback.
  const isAsAsked = !hasLostIt && (turnsOf(task)[0]?.agent ?? task.request.agent) === task.request.agent;
  if (isAsAsked && ((task.follows && !task.team && !task.is_borrowed) || options.resume)) {
    const { id, mode } = await inheritedSession(task);
    return id ? withTotals(task, { id, mode }) : 'missing';
  }
  const id = (isAsAsked && options.session_id) || (needsId && randomUUID());
  return id ? { id, mode: 'new', totals: {} } : undefined;
}

async function memberSession(task: Task): Promise<SessionStart | undefined> {
  const attempts = (await import('./team/conversation.js')).turnsOfMember(task).map(({ attempt }) => attempt);
  const id = sessionOf({ request: task.request, attempts });
  const totals = attempts.findLast(
    ({ session_id, session_totals }) => session_id === id && session_totals,
  )?.session_totals;
  return id === undefined
    ? undefined
    : {
        id,
        mode: 'resume',
        home: attempts.findLast(({ session_id }) => session_id === id)?.worker?.home,
        totals: totals ?? (task.request.options.resume ? undefined : {}),
      };
}

/** The session of the task that it follows or, if that one never ran, the one that it would have had. */
async function inheritedSession({ follows, request }: Task): Promise<{ id?: string; mode: 'resume' | 'fork' }> {
  const mode = request.options.fork_session ? 'fork' : 'resume';
  const parent = follows && !request.options.resume && (await observe(follows.task).catch(() => undefined))?.task;
  if (!parent) return { id: request.options.resume ?? follows?.session, mode };
  // It may have fallen back to another agent since the follow-up was sent.
  if (parent.request.agent !== request.agent) return { mode };
  const id = sessionOf(parent);
  if (id) return { id, mode };
  const earlier = await inheritedSession(parent);
  return mode === 'fork' ? { ...earlier, mode } : earlier;
}

/** Several CLIs report usage as the session's running totals, so we need to know where they stood. */
async function withTotals(task: Task, session: Session): Promise<SessionStart> {
  const turns = await turnsBefore(task);
  const attempts = [...turns.map((seen) => seen?.task), task].flatMap((turn) => (turn ? turnsOf(turn) : [undefined]));
  const inSession = attempts.filter((attempt) => !attempt || attempt.session_id === session.id);
  const latest = inSession
    .filter((attempt) => !attempt || attempt.session_totals)
    .toSorted((a, b) => (a && b ? a.ended_at - b.ended_at : 0));
  // Without a record of the turn before, the totals cannot be split, and are left out.
  const isKnown =
    latest.length > 0 ? latest.at(-1) !== undefined : inSession.length > 0 && !task.request.options.resume;
  return {
    ...session,
    home: inSession.findLast(Boolean)?.worker?.home,
    totals: isKnown ? (latest.at(-1)?.session_totals ?? {}) : undefined,
  };
}
