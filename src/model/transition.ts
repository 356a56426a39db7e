import { afterAttempt, isSetUp, resumedAgent } from './after-attempt.js';
import type { Failure } from './failure.js';
import type { Loan } from './lending.js';
import type { AgentOptions } from './options.js';
import type { ProcessTree } from './process.js';
import type { Request } from './request.js';
import type { Attempt, Hold, SessionStart, State, Step, Stop, Task } from './task.js';
import type { Member } from './team.js';

/** Only the worker knows which CLI an agent is. */
type Borrower = Pick<Loan, 'worker'> & Pick<Request, 'cli' | 'custom'>;

export type Change =
  | { type: 'admit' }
  | { type: 'launch'; tree: ProcessTree; session?: SessionStart; step?: Step; at: number; on?: Borrower }
  /** Without a loan, it has been taken back before a worker had it. */
  | { type: 'lend'; loan?: Loan }
  | { type: 'stop'; stop: Stop }
  | { type: 'end'; attempt: Attempt; at: number }
  | { type: 'hold'; hold: Hold }
  /** With `request`, it moves to that fallback. */
  | { type: 'requeue'; request?: Request }
  | { type: 'approve' }
  /** The work has been edited since it passed its gates. */
  | { type: 'recheck' }
  | { type: 'skip'; detail: string; at: number }
  | { type: 'fail'; failure: Failure; at: number }
  | { type: 'cancel'; at: number; detail?: string }
  | { type: 'resume'; chain: Request[]; reviewer?: Request; roster?: Member[] };

const ALLOWED_FROM: Record<Change['type'], State['phase'][]> = {
  // From `held` only when the limit that it waited for has reset.
  admit: ['queued', 'held'],
  launch: ['starting'],
  lend: ['starting'],
  recheck: ['starting'],
  stop: ['running'],
  end: ['running'],
  // From `running` only when the agent is known never to have been started.
  hold: ['queued', 'held', 'starting', 'running'],
  requeue: ['queued', 'held', 'starting'],
  approve: ['queued', 'held'],
  skip: ['queued', 'held'],
  fail: ['queued', 'held', 'starting'],
  cancel: ['queued', 'held', 'starting'],
  resume: ['held', 'failed', 'cancelled', 'skipped'],
};

export const ABANDONED = 'Its caller was killed while it submitted this, and nothing ran';

/** Its group may lack tasks, so it would complete with a part of the work. */
export function wasAbandoned({ state }: Task): boolean {
  return state.phase === 'cancelled' && state.detail === ABANDONED;
}

export function holdForResume(detail: string): Change {
  return { type: 'hold', hold: { held_for: 'resume', detail } };
}

/** The end of a task whose approval has not come in time. */
export function expiryOf({ state }: Task, now: number): Change | undefined {
  const at = state.phase === 'held' && state.held_for === 'approval' ? state.expires_at : undefined;
  return at !== undefined && at <= now ? { type: 'cancel', at, detail: 'Nobody approved it in time' } : undefined;
}

export function canApply(task: Task, type: Change['type']): boolean {
  return ALLOWED_FROM[type].includes(task.state.phase);
}

/** The only way in which a task changes. */
export function transition(task: Task, change: Change): Task {
  if (!canApply(task, change.type)) throw new Error(`Task ${task.key} is ${task.state.phase}: cannot ${change.type}`);
  const changed = changedFields(task, change);
  return { ...task, ...changed, ...approvalFor(task, changed.request), revision: task.revision + 1 };
}

function changedFields(task: Task, change: Change): Partial<Task> {
  switch (change.type) {
    case 'admit':
      return { state: { phase: 'starting' } };
    case 'launch': {
      const { tree, session, step, at, on } = change;
      return { state: { phase: 'running', tree, session, step, started_at: at }, ...(on && borrowedBy(task, on)) };
    }
    case 'lend':
      return { loan: change.loan };
    case 'stop':
      return task.state.phase === 'running' ? { state: { ...task.state, stop: task.state.stop ?? change.stop } } : {};
    case 'end':
      return {
        attempts: [...task.attempts, change.attempt],
        loan: isSetUp(change.attempt) ? task.loan : undefined,
        needs_setup: isSetUp(change.attempt) ? undefined : task.needs_setup,
        ...afterAttempt(task, change.attempt, change.at),
      };
    case 'hold':
      return { state: { phase: 'held', ...change.hold } };
    case 'requeue':
      return { state: { phase: 'queued' }, request: change.request ?? task.request };
    case 'approve':
      return { state: { phase: 'queued' }, needs_approval: undefined };
    case 'recheck':
      return { gate: task.request.options.verify ? 'verify' : 'review' };
    case 'skip':
      return { state: { phase: 'skipped', detail: change.detail, finished_at: change.at } };
    case 'fail':
      return { state: { phase: 'failed', failure: change.failure, finished_at: change.at } };
    case 'cancel':
      return { state: { phase: 'cancelled', detail: change.detail, finished_at: change.at } };
    case 'resume':
      return resumed(task, change);
  }
}

function resumed(task: Task, { chain, reviewer, roster }: Extract<Change, { type: 'resume' }>): Partial<Task> {
  const request = chain.find(({ agent }) => agent === resumedAgent(task)) ?? task.request;
  const isNew = (key: keyof AgentOptions): boolean => request.options[key] !== task.request.options[key];
  // Work that has passed a gate must pass the new one too.
  const passed = { verify: [], review: ['verify'], publish: ['verify', 'review'] } as const;
  const changedGate = task.gate && passed[task.gate].find(isNew);
  const gateKeys = ['verify', 'review', 'retries', 'pr', 'max_hops'] as const;
  const newGates = Object.fromEntries(gateKeys.filter(isNew).map((key) => [key, request.options[key]]));
  return {
    state: { phase: 'queued' },
    request,
    chain: task.chain && chain,
    reviewer,
    team: task.team && { ...task.team, roster, gates: task.team.gates && { ...task.team.gates, ...newGates } },
    // A worker may have finished it meanwhile.
    loan: task.state.phase === 'held' ? task.loan : undefined,
    resumed_after: task.attempts.length,
    needs_setup: isNew('setup') || task.needs_setup,
    gate: changedGate ?? task.gate,
  };
}

/** A fallback whose profile asks for approval gets it when its turn comes, unless an agent before it has had that. */
function approvalFor({ request, chain = [], attempts }: Task, next: Request | undefined): Partial<Task> {
  if (!next?.options.approval || next.agent === request.agent) return {};
  const isApproved = chain.some(
    ({ agent, options }, index) => options.approval && (index === 0 || attempts.some((one) => one.agent === agent)),
  );
  return isApproved ? {} : { needs_approval: true };
}

function borrowedBy({ loan, gate, request, reviewer }: Task, { worker, cli, custom }: Borrower): Partial<Task> {
  const known =
    gate === 'review'
      ? { reviewer: reviewer && { ...reviewer, cli, custom } }
      : { request: { ...request, cli, custom } };
  return { loan: loan && { ...loan, worker }, ...known };
}
