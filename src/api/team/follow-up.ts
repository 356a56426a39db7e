import { loadSetup } from '../../config/load.js';
import type { Draft } from '../../engine/submit.js';
import { findTask, goalsOf } from '../../engine/team/conversation.js';
import { misuse, SubagentError } from '../../model/error.js';
import { CLI_BOUND_KEYS, defined, without } from '../../model/merge.js';
import type { SendOptions } from '../../model/options.js';
import type { Request } from '../../model/request.js';
import { isSettled, type Task } from '../../model/task.js';
import { isMessage, type Member, type Seat } from '../../model/team.js';
import { readGroup } from '../../store/groups.js';
import type { Attendance } from '../accepted.js';
import { envOf, renew } from '../chain.js';
import { checkCosts } from '../costed.js';
import { loadEntries } from '../entry.js';
import { followsTask } from '../follows.js';
import { agentOptionsOf, type Prepared } from '../request.js';
import type { Response, SeveralReply, TaskReply } from '../response.js';
import { renewReviewer } from '../reviewer.js';
import { currentProject, type Selection } from '../select.js';
import { start } from '../start.js';
import { gatesIn, renewRoster } from './roster.js';

export interface Addressee {
  /** The latest of its conversation. */
  goal: Task;
  member: string;
}

/** A team's id means its lead, and the id of one of its tasks that task's member. */
export function addresseeOf({ keys, isOneTask }: Selection): Addressee | undefined {
  const task = findTask(keys[0] ?? '');
  if (
    !task?.team ||
    keys
      .slice(1)
      .map(findTask)
      .some((other) => other && !isMessage(other))
  )
    return undefined;
  const [goal] = goalsOf(task);
  return goal && { goal, member: isOneTask ? task.team.member : (task.team.names[0] as string) };
}

/** A first goal, which was planned for the lead. */
export function addressedTo(member: string, draft: Draft): Draft {
  const { team, chain: leads } = draft as Draft & { team: Seat; chain: [Request] };
  if (member === team.member) return draft;
  const added = { ...team.gates, ...defined({ setup: leads[0].options.setup }) };
  const own = (team.roster ?? []).find(({ name }) => name === member) as Member;
  const chain = own.chain.map((request) => ({ ...request, options: { ...request.options, ...added } }));
  const needs_approval = draft.needs_approval ?? (chain[0]?.options.approval || undefined);
  return { ...draft, chain, reviewer: draft.reviewer ?? own.reviewer, needs_approval, team: { ...team, member } };
}

/** A new goal for a team that goes on in its sessions and its workspace, with the same gates and caps. */
export async function sendToTeam(
  { goal, member }: Addressee,
  prompt: string,
  options: SendOptions & { max_cost?: number },
  attendance: Attendance,
): Promise<Response<TaskReply | SeveralReply>> {
  if (options.fork) throw new SubagentError('unsupported', 'A team cannot be forked', 'Leave --fork out');
  const { names, roster: before = [] } = goal.team as Seat;
  if (!names.includes(member)) throw misuse(`${member} is not in the team`, `Use one of ${names.join(', ')}`);
  const [held] = await loadEntries(goal.project, [goal.key]);
  // It could be let go while the new one runs, with the same members in the same folder.
  if (held?.seen && isSettled(held.seen.task.state) && held.reply.status === 'held')
    throw misuse(
      `The team's last goal is held (${held.reply.held_for})`,
      `${held.reply.action}; or: subagent-cli cancel ${goal.group}`,
    );
  const setup = await loadSetup(goal.request.root);
  const changes = agentOptionsOf(without(options, ['env']));
  const { roster, agents } = await renewRoster(setup, before, changes, options.env);
  const schema =
    options.schema === undefined ? undefined : await (await import('../materials.js')).readSchema(options.schema);
  const kept = { ...(goal.team as Seat).gates, ...gatesIn(changes) };
  const gates = { ...kept, ...defined({ setup: goal.worktree && goal.request.options.setup }), ...changes };
  const chain = await Promise.all(
    (roster.find(({ name }) => name === member) as Member).chain.map((request, index) =>
      renew(setup, { ...request, schema }, index === 0 ? gates : without(gates, CLI_BOUND_KEYS), options.env),
    ),
  );
  const { request: first } = chain[0] as Prepared;
  // The last goal's may have been its member's own.
  const reviewer =
    first.options.review === undefined ? undefined : await renewReviewer(setup, goal, first, options.env);
  const draft = {
    prompt,
    chain: chain.map(({ request }) => request),
    reviewer: reviewer?.request,
    team: { member, names, roster, gates: kept },
    follows: followsTask(goal),
    worktree: goal.worktree,
    needs_approval: first.options.approval || undefined,
    rebases: options.rebase || undefined,
  };
  const { max_parallel, max_cost } = { ...readGroup(goal.group), ...defined({ max_cost: options.max_cost }) };
  if (max_cost) checkCosts(draft);
  const givenEnv = envOf([...agents, ...chain, reviewer]);
  // A name must be where the caller will look it up.
  const project = options.task_id === undefined ? goal.project : currentProject();
  const job = { project, name: options.task_id, drafts: [draft], givenEnv, isGroup: true };
  return start({ ...job, settings: { max_parallel, max_cost } }, setup, options, attendance);
}
