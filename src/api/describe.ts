// A task's record as the fields of a reply.
import { existsSync } from 'node:fs';
import type { Observation } from '../engine/observe.js';
import { isRejection } from '../model/after-step.js';
import { ERROR_OF_CAUSE } from '../model/failure.js';
import { demandOf, keyOfDemand } from '../model/lending.js';
import { type Attempt, changedFilesOf, isSettled, type Task, turnsOf } from '../model/task.js';
import { briefly } from '../model/text.js';
import { wasAbandoned } from '../model/transition.js';
import { sumUsage } from '../model/usage.js';
import { branchOf } from '../model/worktree.js';
import { bestEffort } from '../os/files.js';
import { isLocal } from '../os/identity.js';
import { hookFailuresOf } from '../store/hook-failures.js';
import { readQueueNotes } from '../store/queue-notes.js';
import { screenSessionOf } from '../store/viewers.js';
import { readWorkspace } from '../store/workspaces.js';
import { nextStep, resumeCommand, SUBMIT_AGAIN } from './next-step.js';
import type { Status, TaskReply } from './response.js';

const MAX_DENIED = 20;
const UNSEEN =
  'Its supervisor is gone, and its agent cannot be seen from here. In a sandbox, ask to run `status` outside it. If the agent ran in another container or on another host, and that has ended, cancel and resume it';

function statusOf(task: Task): Status {
  return task.state.phase !== 'starting' ? task.state.phase : demandOf(task) ? 'queued' : 'running';
}

function aboutQueue(task: Task, id: string): Partial<TaskReply> {
  const { state, loan, attempts, worktree, applies, request, team } = task;
  const [demand, worker] = [
    demandOf(task),
    (loan?.worker ?? attempts.findLast((attempt) => attempt.worker)?.worker)?.name,
  ];
  const note = demand && !isSettled(state) ? readQueueNotes(task.group)[keyOfDemand(demand)] : undefined;
  if (note && statusOf(task) === 'queued') return { worker, detail: note };
  if (note?.startsWith('Redis')) return { worker, detail: note };
  // It has no folder here that would show where its changes are.
  const mayLand =
    state.phase === 'completed' && !applies && !request.remote && !team?.from && changedFilesOf(task)?.length;
  const workspace = mayLand && worktree ? bestEffort(() => readWorkspace(worktree.key)) : undefined;
  return workspace && !workspace.landed ? { worker, action: `subagent-cli apply ${id}` } : { worker };
}

export function describe({ task, supervisor }: Observation, id: string): TaskReply {
  const { state, attempts } = task;
  const hasEnded = attempts.length > task.resumed_after && state.phase !== 'running' && state.phase !== 'starting';
  const turns = turnsOf(task);
  const last = hasEnded ? turns.at(-1) : undefined;
  const ofLastTurn = hasEnded ? attempts.slice(last ? attempts.lastIndexOf(last) : 0) : [];
  const review = ofLastTurn.findLast(({ verdict }) => verdict);
  const session =
    task.request.options.isolation === 'screen' && !isSettled(state) ? screenSessionOf(task.key) : undefined;
  const runningMs = state.phase === 'running' ? Math.max(0, Date.now() - state.started_at) : 0;
  const isUnseen = state.phase === 'running' && !supervisor && !task.loan && !isLocal(state.tree.leader);
  return {
    task_id: id,
    status: statusOf(task),
    item: task.item && briefly(task.item),
    member: task.team?.member,
    from: task.team?.from?.member,
    pid: supervisor?.pid,
    ...trouble(task, id),
    ...(task.request.options.queue && aboutQueue(task, id)),
    exit_code: last?.exit_code,
    result: undefined,
    structured: undefined,
    agent: task.request.agent,
    access: task.request.custom && task.request.access !== 'full' ? 'unenforced' : undefined,
    session_id: turns.findLast(({ session_id, agent }) => session_id && agent === task.request.agent)?.session_id,
    duration_ms: attempts.reduce((sum, { duration_ms }) => sum + duration_ms, runningMs) || (last && 0),
    usage: sumUsage(attempts.map(({ usage }) => usage)),
    changed_files: changedFilesOf(task),
    workspace: task.worktree && existsSync(task.worktree.path) ? task.worktree.path : undefined,
    branch: task.worktree?.is_remote && branchOf(task.worktree.key),
    pr_url: attempts.findLast(({ pr_url }) => pr_url)?.pr_url,
    attach: session && `screen -r ${session}`,
    review: review?.verdict && { agent: review.agent, ...review.verdict },
    denied: some(task.team ? turns.flatMap(({ denied = [] }) => denied).slice(-MAX_DENIED) : last?.denied),
    attempts: turns.filter(({ sent }) => !sent).length > 1 ? judgedTurns(attempts) : undefined,
    survivors: some(ofLastTurn.flatMap(({ survivors = [] }) => survivors)),
    warnings: isUnseen
      ? [UNSEEN]
      : some([...ofLastTurn.flatMap(({ warnings = [] }) => warnings), ...hookFailuresOf(task.key)]),
  };
}

/** Each turn of the agent with its outcome, which is a gate's where one sent it back. */
function judgedTurns(attempts: Attempt[]): TaskReply['attempts'] {
  const turns: Pick<Attempt, 'agent' | 'outcome'>[] = [];
  for (const attempt of attempts) {
    const judged = isRejection(attempt) && turns.pop();
    if (judged || !attempt.step) turns.push(judged ? { ...judged, outcome: attempt.outcome } : attempt);
  }
  return turns.map(({ agent, outcome }) => ({ agent, status: outcome.phase, ...codesOf(outcome) }));
}

function trouble(task: Task, id: string): Partial<TaskReply> {
  const { state } = task;
  if (state.phase === 'held' && state.held_for === 'limit_reset') {
    return { held_for: state.held_for, detail: state.detail, reset_at: new Date(state.until).toISOString() };
  }
  const groupId = task.group === task.key ? id : task.group;
  if (state.phase === 'held') {
    const action =
      state.held_for === 'approval'
        ? `subagent-cli approve ${state.behind ? groupId : id}`
        : resumeCommand(task, groupId);
    const expires_at = state.expires_at === undefined ? undefined : new Date(state.expires_at).toISOString();
    return { held_for: state.held_for, detail: state.detail, action, expires_at };
  }
  if (state.phase === 'cancelled')
    return { detail: state.detail, action: wasAbandoned(task) ? SUBMIT_AGAIN : undefined };
  if (state.phase === 'skipped') return { detail: state.detail, action: resumeCommand(task, groupId) };
  const asked = state.phase === 'queued' && task.attempts.at(-1)?.sent?.map(({ to }) => to);
  if (asked) return { detail: `It waits for the replies of ${asked.join(', ')}` };
  if (state.phase !== 'failed') return {};
  const { detail, reset_at } = state.failure;
  return { ...codesOf(state), detail, action: nextStep(state.failure, task, id), reset_at };
}

function codesOf(outcome: Task['attempts'][number]['outcome']): Pick<TaskReply, 'error' | 'cause'> {
  if (outcome.phase !== 'failed') return {};
  const { cause } = outcome.failure;
  return { error: ERROR_OF_CAUSE[cause], cause: cause === 'lost' ? undefined : cause };
}

function some<Item>(list: Item[] | undefined): Item[] | undefined {
  return list?.length ? list : undefined;
}
