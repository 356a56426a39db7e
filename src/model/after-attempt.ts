import type { Cause, Failure } from './failure.js';
import { type Attempt, type State, sessionOf, type Task } from './task.js';

const MAX_RESTARTS = 2;
const FALLS_BACK: Cause[] = ['auth', 'network', 'usage_limit', 'billing', 'rate_limit', 'server'];
/** Where the CLI gives no reset time. Spent credit does not come back by itself. */
const USUAL_WAIT_MS: Partial<Record<Cause, number>> = { rate_limit: 60_000, usage_limit: 15 * 60_000 };
const LONGEST_BACK_OFF_MS = 15 * 60_000;

/** What becomes of a task when an attempt ends: its end, or one more try. */
export function afterAttempt(task: Task, attempt: Attempt, at: number): Pick<Task, 'state' | 'request'> {
  const { request } = task;
  const end: State = { ...attempt.outcome, finished_at: at };
  if (attempt.outcome.phase !== 'failed') return { state: end, request };
  const { failure } = attempt.outcome;
  const earlier = task.attempts
    .slice(task.resumed_after)
    .flatMap(({ outcome, agent }) => (outcome.phase === 'failed' && agent === request.agent ? [outcome.failure] : []));
  const isFirstMismatch = failure.cause === 'schema' && !earlier.some(({ cause }) => cause === 'schema');
  if (isFirstMismatch || (!attempt.answered && deservesRestart(task, failure, earlier)))
    return { state: { phase: 'starting' }, request };
  const next = task.chain?.[task.chain.findIndex(({ agent }) => agent === request.agent) + 1];
  // Through the queue, since the next agent may have a cap of its own.
  if (next && FALLS_BACK.includes(failure.cause)) return { state: { phase: 'queued' }, request: next };
  const mayWait = request.options.on_limit === 'wait' && FALLS_BACK.includes(failure.cause);
  return (mayWait && firstReset(task, attempt)) || { state: end, request };
}

/** The wait for the limit that resets first, among the latest failures of the task's agents. */
function firstReset(task: Task, attempt: Attempt): Pick<Task, 'state' | 'request'> | undefined {
  const attempts = [...task.attempts.slice(task.resumed_after), attempt];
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
  // A follow-up makes no sense without its session.
  const standsAlone = !task.follows && !task.request.options.resume;
  return failure.transient === true || (failure.cause === 'session' && standsAlone && sessionOf(task) !== undefined);
}

/** The back-off keeps a reset time that is always just past from becoming a busy loop. */
function resetTime({ cause, reset_at }: Failure, tries: number, at: number): number | undefined {
  const usual = USUAL_WAIT_MS[cause];
  const announced = reset_at ? Date.parse(reset_at) : usual && at + usual;
  return announced && Math.max(announced, at + Math.min(1000 * 2 ** tries, LONGEST_BACK_OFF_MS));
}

/** Who goes on after `resume`: the agent that had the task, unless all have failed, and then the first choice. */
export function resumedAgent({ state, request, chain }: Task): string {
  const hasRunOut = state.phase === 'failed' && FALLS_BACK.includes(state.failure.cause);
  return (hasRunOut ? chain?.[0]?.agent : undefined) ?? request.agent;
}
