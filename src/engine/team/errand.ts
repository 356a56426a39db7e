// What a member is told in one turn.
import { paragraphs } from '../../adapters/arguments.js';
import { MAX_PROMPT_BYTES } from '../../model/limits.js';
import { fenced } from '../../model/review-prompt.js';
import { type Attempt, changedFilesOf, lastAnswered, type Session, type Task } from '../../model/task.js';
import { DEFAULT_MAX_HOPS, type Member, type Seat } from '../../model/team.js';
import { cut, oneLine } from '../../model/text.js';
import { bestEffort } from '../../os/files.js';
import { attemptFile } from '../../store/paths.js';
import type { Errand } from '../input.js';
import { answerOf, promptOf } from '../prompt.js';
import { answerIn, findTask, type Turn, turnsOfMember } from './conversation.js';

/** The replies and the recap may each take this much, at up to three bytes a character. */
const MAX_QUOTED_CHARS = Math.floor(MAX_PROMPT_BYTES / 6);
const [MAX_QUOTED_FILES, MAX_DENIED] = [100, 10];

export function errandOf(task: Task, session: Session | undefined): Errand {
  const from = exchangeStart(task, task.attempts.length);
  const turns = turnsOfMember(task);
  const known = turns.findLastIndex(({ attempt }) => attempt.answered && session && attempt.session_id === session.id);
  const isEarlier = (turn: Turn): boolean => turn.task.key !== task.key || turn.index < from;
  const missed = turns.slice(known + 1).filter((turn) => isEarlier(turn) && turn.attempt.outcome.phase === 'completed');
  const prompt =
    paragraphs(
      recap(missed),
      from === 0 ? unheardReplies(task) : undefined,
      newsAt(task, from),
      known === -1 ? briefing(task) : undefined,
    ) ?? '';
  return { prompt, from, isKnown: known !== -1 };
}

/** Where the attempts begin that deal with the same input as this one: the task's prompt, or a round of replies. */
function exchangeStart({ attempts }: Task, index: number): number {
  return attempts.slice(0, index).findLastIndex(({ sent }) => sent) + 1;
}

function newsAt(task: Task, from: number): string {
  const [sent, sender] = [task.attempts[from - 1]?.sent, task.team?.from?.member];
  if (!sent) return sender ? `${sender} writes to you, and gets your answer:\n\n${promptOf(task)}` : promptOf(task);
  const next = `Go on: send more messages, or give ${sender ?? 'the user'} your whole answer, with no line that starts with a member's name.`;
  return paragraphs(repliesTo(sent), next) ?? '';
}

function repliesTo(sent: Required<Attempt>['sent']): string | undefined {
  return paragraphs(...sent.map(({ to, key }) => replyOf(to, findTask(key), MAX_QUOTED_CHARS / sent.length)));
}

/** Those that had come for the goal before this one when it was stopped. */
function unheardReplies({ follows, team }: Task): string | undefined {
  const before = follows && findTask(follows.task);
  const sent = before?.team?.member === team?.member ? before?.attempts.at(-1)?.sent : undefined;
  const posted = sent?.filter(({ key }) => findTask(key));
  return posted && paragraphs('Your last goal was stopped before its end.', repliesTo(posted), 'Now this is new.');
}

function replyOf(member: string, task: Task | undefined, room: number): string {
  const answer = task && bestEffort(() => answerOf(task));
  if (!task || answer === undefined) return `The reply of ${member} has been removed or is damaged.`;
  const { state } = task;
  const fate =
    state.phase === 'failed'
      ? `failed (${state.failure.cause}): ${JSON.stringify(oneLine(state.failure.detail, 1000))}`
      : 'was cancelled';
  const head = state.phase === 'completed' ? 'replies:' : `${fate}${answer ? '. It had said so far:' : ''}`;
  const files = changedFilesOf(task)?.slice(0, MAX_QUOTED_FILES) ?? [];
  const denied = task.attempts
    .flatMap(({ denied = [] }) => denied.map(({ tool, input }) => input ?? tool))
    .slice(-MAX_DENIED);
  return [
    `${member} ${head}`,
    answer && fenced(cut(answer, room)),
    answer.length > room && `That is cut short. All of it is in ${attemptFile(task.key, lastAnswered(task), 'answer')}`,
    files.length > 0 && `It changed: ${JSON.stringify(files)}`,
    denied.length > 0 && `It was not allowed: ${JSON.stringify(denied)}`,
  ]
    .filter(Boolean)
    .join('\n');
}

/** For a CLI that has no sessions, a session that was lost, and a fallback. The oldest turns go first. */
function recap(missed: Turn[]): string | undefined {
  const quoted: string[] = [];
  let room = MAX_QUOTED_CHARS;
  for (const turn of missed.toReversed()) {
    const told = bestEffort(() => newsAt(turn.task, exchangeStart(turn.task, turn.index))) ?? '';
    const text = `You were told:\n${fenced(told)}\nYou answered:\n${fenced(answerIn(turn))}`;
    room -= text.length;
    if (room < 0) break;
    quoted.unshift(text);
  }
  const gap = quoted.length < missed.length ? ', less its earliest turns' : '';
  return missed.length > 0 ? paragraphs(`Your conversation so far${gap}.`, ...quoted, 'Now this is new.') : undefined;
}

function briefing(task: Task): string | undefined {
  const { member, from } = task.team as Seat;
  const goal = from ? findTask(from.goal) : task;
  const roster = goal?.team?.roster ?? [];
  const others = roster.filter(({ name }) => name !== member);
  if (others.length === 0) return undefined;
  const describe = ({ name, chain, description }: Member): string =>
    `- ${name} (${chain[0]?.access === 'read' ? 'only reads' : 'may edit'})${description ? `: ${oneLine(description, 200)}` : ''}`;
  return [
    `You are ${member}, in a team that ${roster[0]?.name} leads and that works in one folder. The others are:`,
    ...others.map(describe),
    'To hand one of them work or a question, start a line of your answer with an at sign and its name, outside any list or code fence, and end your turn.',
    'The message runs to the next such line, and is all that they see, so make it stand alone. Messages in one answer go out together, and their replies come back to you together.',
    `An answer with no such line is your final one, and goes to whoever asked you: do not address them. The team may send ${goal?.request.options.max_hops ?? DEFAULT_MAX_HOPS} messages, so send none to thank or to confirm.`,
  ].join('\n');
}
