import { afterPass, afterStep, type Next } from './after-step.js';
import type { Cause, Failure } from './failure.js';
import type { Request } from './request.js';
import { resetTime } from './reset.js';
import { type Attempt, type State, sessionOf, type Task, turnsOf } from './task.js';

const MAX_RESTARTS = 2;
const FALLS_BACK: Cause[] = ['auth', 'network', 'usage_limit', 'billing', 'rate_limit', 'server'];

/** What becomes of a task when an attempt ends: its end, or one more try. */
export function afterAttempt(task: Task, attempt: Attempt, at: number): Next {
  if (task.is_borrowed && !isSetUp(attempt)) return { state: { ...attempt.outcome, finished_at: at } };
  if (attempt.step) return afterStep(task, attempt, at);
  if (attempt.sent) return { state: { phase: 'queued' } };
  if (attempt.outcome.phase === 'completed') return afterPass(task, at);
  const { request } = task;
  const end: State = { ...attempt.outcome, finished_at: at };
  if (attempt.outcome.phase !== 'failed') return { state: end, request };
  const { failure } = attempt.outcome;
  const earlier = task.attempts
    .slice(Math.max(task.resumed_after, task.attempts.findLastIndex(({ step, sent }) => step || sent) + 1))
    .flatMap(({ outcome, agent }) => (outcome.phase === 'failed' && agent === request.agent ? [outcome.failure] : []));
  const isFirstMismatch = failure.cause === 'schema' && !earlier.some(({ cause }) => cause === 'schema');
  if (isFirstMismatch || (!attempt.answered && deservesRestart(task, failure, earlier)))
    return { state: { phase: 'starting' }, request };
  const next = fallbackOf(task);
  // Through the queue, since the next agent may have a cap of its own.
  if (next && FALLS_BACK.includes(failure.cause)) return { state: { phase: 'queued' }, request: next };
  const mayWait = request.options.on_limit === 'wait' && FALLS_BACK.includes(failure.cause);
  return (mayWait && firstReset(task, attempt)) || { state: end, request };
}

export function isSetUp({ step, outcome }: Attempt): boolean {
  return step === 'setup' && outcome.phase === 'completed';
}

export function fallbackOf({ chain, request }: Task): Request | undefined {
  return chain?.[chain.findIndex(({ agent }) => agent === request.agent) + 1];
}

/** The wait for the limit that resets first, among the latest failures of the task's agents. */
function firstReset(task: Task, attempt: Attempt): Next | undefined {
  const attempts = turnsOf({ attempts: [...task.attempts.slice(task.resumed_after), attempt] });
  const waits = (task.chain ?? [task.request]).flatMap((request) => {
    const own = attempts.filter(({ agent }) => agent === request.agent);
    const last = own.at(-1);
    if (last?.outcome.phase !== 'failed') return [];
    const { failure } = last.outcome;
    const until = resetTime(failure, own.length - 1, last.ended_at);
    return until
      ? [{ request, state: { phase: 'held', held_for: 'limit_reset', detail: failure.detail, until } as const }]
      : [];
  });
  return waits.sort((a, b) => a.state.until - b.state.until)[0];
}

/** A start that did no work may be repeated: after a clash, or without a session that the CLI has forgotten. */
function deservesRestart(task: Task, failure: Failure, earlier: Failure[]): boolean {
  if (earlier.filter(({ transient, cause }) => transient || cause === 'session').length >= MAX_RESTARTS) return false;
  // A follow-up makes no sense without its session. A member is given its conversation.
  const standsAlone = task.team !== undefined || (!task.follows && sessionOf(task) !== undefined);
  return failure.transient === true || (failure.cause === 'session' && standsAlone && !task.request.options.resume);
}

/** Who goes on after `resume`: the agent that had the task, unless all have failed, and then the first choice. */
export function resumedAgent({ state, request, chain, gate }: Task): string {
  const hasRunOut =
    (state.phase === 'failed' && FALLS_BACK.includes(state.failure.cause)) ||
    (state.phase === 'held' && state.held_for === 'agent' && !gate);
  return (hasRunOut ? chain?.[0]?.agent : undefined) ?? request.agent;
}
