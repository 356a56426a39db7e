// A team's turns, as a person follows them.
import { answerIn, type Turn } from '../../engine/team/conversation.js';
import { route } from '../../model/route.js';
import { isFinished, type Task } from '../../model/task.js';
import { awaitedBy, type Message, othersOf, type Seat } from '../../model/team.js';
import { sumUsage, type Usage } from '../../model/usage.js';

export interface Said {
  member: string;
  text: string;
  messages: Message[];
}

export function saidIn(turn: Turn): Said {
  const seat = turn.task.team as Seat;
  const { remark, messages } = route(answerIn(turn), turn.attempt.sent ? othersOf(seat) : []);
  return { member: seat.member, text: remark, messages };
}

export interface Standing {
  member: string;
  state: string;
  turns: number;
  /** By the member that got them. Replies are not counted. */
  sent: Map<string, number>;
  usage?: Usage;
}

/** `tasks` are in the order in which they were made. */
export function standingOf(member: string, tasks: Task[]): Standing {
  const own = tasks.filter(({ team }) => team?.member === member);
  const attempts = own.flatMap((task) => task.attempts);
  const turns = attempts.filter(({ step }) => !step).length;
  return {
    member,
    state: stateOf(own),
    turns,
    sent: sentFrom(member, tasks),
    usage: sumUsage(attempts.map(({ usage }) => usage)),
  };
}

/** Without a member, it is the user. */
export function sentFrom(member: string | undefined, tasks: Task[]): Map<string, number> {
  const sent = new Map<string, number>();
  for (const { team } of tasks)
    if (team && team.from?.member === member) sent.set(team.member, (sent.get(team.member) ?? 0) + 1);
  return sent;
}

function stateOf(own: Task[]): string {
  const open = own.filter(({ state }) => !isFinished(state));
  const task =
    open.find(({ state }) => state.phase === 'running' || state.phase === 'starting') ?? open.at(-1) ?? own.at(-1);
  switch (task?.state.phase) {
    case 'running':
    case 'starting':
      return 'working';
    case 'queued':
      return awaitedBy(task).length > 0 ? 'waiting for replies' : 'queued';
    case 'held':
      return `held (${task.state.held_for})`;
    case 'failed':
      return `failed (${task.state.failure.cause})`;
    default:
      return 'idle';
  }
}
