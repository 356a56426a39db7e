import type { Failure } from './failure.js';
import { resetTime } from './reset.js';
import type { Attempt, Gate, State, Task } from './task.js';

const DEFAULT_RETRIES = 2;
const MAX_DROPS = 2;

export type Next = Pick<Task, 'state'> & Partial<Pick<Task, 'request' | 'gate'>>;

/** A gate ran, and found the work wanting. */
export function isRejection({ step, outcome }: Attempt): boolean {
  return (step === 'verify' || step === 'review') && outcome.phase === 'failed' && outcome.failure.cause === step;
}

function isDropped({ outcome }: Attempt): boolean {
  return outcome.phase === 'failed' && outcome.failure.cause === 'lost' && outcome.failure.transient === true;
}

/** After the agent's turn or a gate went well: the next gate, or the end. The cheaper gate comes first. */
export function afterPass(task: Task, at: number): Next {
  if (!task.gate && task.request.options.verify) return goTo(task, 'verify');
  if ((!task.gate || task.gate === 'verify') && task.reviewer) return goTo(task, 'review');
  if (task.gate !== 'publish' && task.request.options.pr) return goTo(task, 'publish');
  return { state: { phase: 'completed', finished_at: at }, gate: undefined };
}

/** `gate` stays where a step did not come to an end, so that `resume` repeats the step and not the agent's work. */
export function afterStep(task: Task, attempt: Attempt, at: number): Next {
  const { step, outcome } = attempt;
  if (outcome.phase === 'completed') return step === 'setup' ? { state: { phase: 'starting' } } : afterPass(task, at);
  const end: State = { ...outcome, finished_at: at };
  if (outcome.phase === 'cancelled') return { state: end };
  const earlier = task.attempts.slice(task.resumed_after);
  // Its worker is gone, and another can do the step.
  if (isDropped(attempt) && earlier.filter(isDropped).length < MAX_DROPS) return { state: { phase: 'starting' } };
  if (isRejection(attempt)) {
    const mayRetry = earlier.filter(isRejection).length < (task.request.options.retries ?? DEFAULT_RETRIES);
    return mayRetry ? goTo(task, undefined) : { state: end, gate: undefined };
  }
  const isReviewersFault = step === 'review' && outcome.failure.cause !== 'total';
  return { state: isReviewersFault ? withoutVerdict(task, attempt, outcome.failure, earlier) : end };
}

function withoutVerdict(task: Task, { agent, ended_at }: Attempt, failure: Failure, earlier: Attempt[]): State {
  const tries = earlier.length - 1 - earlier.findLastIndex((other) => other.step !== 'review' || other.verdict);
  if (tries === 0 && (failure.cause === 'schema' || failure.transient)) return { phase: 'starting' };
  const until = task.request.options.on_limit === 'wait' && resetTime(failure, tries, ended_at);
  if (until) return { phase: 'held', held_for: 'limit_reset', detail: failure.detail, until };
  const detail = `The reviewer ${agent} gave no verdict: ${failure.detail}`;
  const action = failure.action ?? 'To ask again: {resume} (--review AGENT asks another)';
  return { phase: 'failed', failure: { cause: 'review', detail, action }, finished_at: ended_at };
}

/** Between author and reviewer it goes through the queue if either has a cap of its own. */
function goTo(task: Task, gate: Gate | undefined): Next {
  const changesAgent = (gate === 'review') !== (task.gate === 'review');
  const hasCap = task.request.agent_cap ?? task.reviewer?.agent_cap;
  return { gate, state: { phase: changesAgent && hasCap ? 'queued' : 'starting' } };
}
