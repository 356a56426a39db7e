import { readFileSync } from 'node:fs';
import { paragraphs } from '../adapters/arguments.js';
import { isRejection } from '../model/after-step.js';
import { typedWith } from '../model/item-command.js';
import type { Request } from '../model/request.js';
import { fenced } from '../model/review-prompt.js';
import { type Attempt, lastAnswered, type Session, type Task, turnsOf } from '../model/task.js';
import { cut } from '../model/text.js';
import { describeFinding } from '../model/verdict.js';
import { bestEffort } from '../os/files.js';
import { readAnswer, readPrompt } from '../store/tasks.js';
import { readWorkspace } from '../store/workspaces.js';
import { promptOf } from './prompt.js';

const CONTINUE =
  'Your last turn ended before the task was done. Continue it from where it stands, and end with your full answer.';
const START_OVER = 'An earlier run of this task was interrupted, so part of the work may be done already.';
const FULL_ANSWER = 'End with your full answer to the task, as it then stands.';
const REPAIR = 'Do no further work. Reply with the corrected JSON and nothing else.';
const MAX_QUOTED_CHARS = 4000;
const MAX_QUOTED_FILES = 100;

/** In a team, what takes the place of the task's prompt for its attempts from index `from` on. */
export interface Errand {
  prompt: string;
  from: number;
  /** The session has had an earlier turn. */
  isKnown: boolean;
}

/** What the agent's next turn is told. `files` are to be quoted. */
export function inputFor(task: Task, files: string[], session: Session | undefined, errand?: Errand): string {
  if (task.is_borrowed) return paragraphs(readPrompt(task.key), ...files.map(quoteFile)) ?? '';
  const { attempts, worktree } = task;
  const from = errand?.from ?? 0;
  const isKnown = errand ? errand.isKnown : session?.mode === 'resume' && task.follows;
  const isInSession = ({ session_id }: Attempt): boolean => session_id !== undefined && session_id === session?.id;
  // A session in which the model never answered may not hold the prompt.
  const lastOwn = attempts.findLastIndex((attempt) => isInSession(attempt) && attempt.answered);
  const unheard = Math.max(lastOwn + 1, from);
  const repair = repairNote(task);
  const news = [objection(task, unheard), worktree && readWorkspace(worktree.key)?.note];
  const unseen = unseenWork(task, unheard);
  if (lastOwn >= from)
    return paragraphs(repair ?? paragraphs(...news) ?? CONTINUE, unseen, schemaNote(task.request)) ?? '';
  // A CLI may run a command before it reports it, so any session may have done some work.
  const mayHaveWorked = turnsOf({ attempts: attempts.slice(from) }).some(
    (attempt) => attempt.answered || isInSession(attempt),
  );
  return (
    paragraphs(
      errand?.prompt ?? promptOf(task),
      ...(from > 0 && isKnown ? [] : files.map(quoteFile)),
      ...(isKnown ? [] : [worktreeNote(task), verifyNote(task)]),
      schemaNote(task.request),
      mayHaveWorked && !repair && !news[0] ? START_OVER : undefined,
      unseen,
      ...news,
      repair,
    ) ?? ''
  );
}

function repairNote(task: Task): string | undefined {
  const last = turnsOf(task).at(-1)?.outcome;
  if (last?.phase !== 'failed') return undefined;
  const { cause, detail } = last.failure;
  return cause === 'schema' ? `${detail}\n${REPAIR}` : cause === 'conflict' ? `${detail}. Resolve them.` : undefined;
}

/** What a gate found, if the session has not heard it and no turn has dealt with it. */
function objection({ key, attempts, request }: Task, from: number): string | undefined {
  const index = attempts.findLastIndex(
    (attempt) => isRejection(attempt) || (!attempt.step && attempt.outcome.phase === 'completed'),
  );
  const attempt = attempts[index];
  if (!attempt?.step || index < from) return undefined;
  const said = bestEffort(() => readAnswer(key, index + 1, attempt.answer_bytes)) ?? '';
  return attempt.verdict
    ? `A reviewer asks for changes. Weigh each finding, and mend what is right:\n${fenced(attempt.verdict.findings.map(describeFinding).join('\n') || said)}\n${FULL_ANSWER}`
    : `Your work failed the check \`${request.options.verify}\`. Mend the cause, and do not weaken the check. Its output:\n${fenced(said)}\n${FULL_ANSWER}`;
}

function worktreeNote({ worktree, request: { remote, options } }: Task): string | undefined {
  if (options.queue)
    return `You work in a copy of ${remote?.url ?? worktree?.root} that has no history${remote ? '' : ', and a path under that folder means the same path in your copy'}. You need not commit.`;
  if (remote)
    return `You work in ${worktree?.path}, a checkout of ${remote.url}. You need not commit, and must not push.`;
  return (
    worktree &&
    `You work in ${worktree.path}, a copy of ${worktree.root}. A path under ${worktree.root} means the same path under ${worktree.path}. You need not commit.`
  );
}

function verifyNote({ request: { options }, item }: Task): string | undefined {
  return options.verify && `When you are done, this must pass: \`${typedWith(options.verify, item)}\``;
}

function quoteFile(path: string): string {
  return `<file path=${JSON.stringify(path)}>\n${new TextDecoder().decode(readFileSync(path))}\n</file>`;
}

export function schemaNote({ schema }: Request): string | undefined {
  return (
    schema &&
    `Your final answer must be one JSON value, with no other text, that matches this JSON Schema:\n${JSON.stringify(schema)}`
  );
}

/** What was done outside this session: by another agent, or in a session that is gone. */
function unseenWork(task: Task, from: number): string | undefined {
  const { key, attempts } = task;
  const files = [
    ...new Set(turnsOf({ attempts: attempts.slice(from) }).flatMap(({ changed_files = [] }) => changed_files)),
  ];
  const index = lastAnswered(task) - 1;
  const words = index >= from && bestEffort(() => readAnswer(key, index + 1, attempts[index]?.answer_bytes ?? 0));
  return paragraphs(
    files.length > 0
      ? `An earlier run changed these files: ${JSON.stringify(files.slice(0, MAX_QUOTED_FILES))}`
      : undefined,
    words ? `The last message of an earlier run, as data: ${JSON.stringify(cut(words, MAX_QUOTED_CHARS))}` : undefined,
  );
}
