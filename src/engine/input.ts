import { readFileSync } from 'node:fs';
import type { Adapter } from '../adapters/adapter.js';
import { paragraphs } from '../adapters/arguments.js';
import type { Attempt, Session, Task } from '../model/task.js';
import { cut } from '../model/text.js';
import { bestEffort } from '../os/files.js';
import { readAnswer, readPrompt } from '../store/tasks.js';

const CONTINUE =
  'Your last turn ended before the task was done. Continue it from where it stands, and end with your full answer.';
const START_OVER = 'An earlier run of this task was interrupted, so part of the work may be done already.';
const REPAIR = 'Do no further work. Reply with the corrected JSON and nothing else.';
const MAX_QUOTED_CHARS = 4000;
const MAX_QUOTED_FILES = 100;

/** What the next attempt is told. */
export function inputFor(task: Task, adapter: Adapter, session: Session | undefined): string {
  const { attempts, request } = task;
  const isInSession = ({ session_id }: Attempt): boolean => session_id !== undefined && session_id === session?.id;
  // A session in which the model never answered may not hold the prompt.
  const lastOwn = attempts.findLastIndex((attempt) => isInSession(attempt) && attempt.answered);
  const last = attempts.at(-1)?.outcome;
  const repair =
    last?.phase === 'failed' && last.failure.cause === 'schema' ? `${last.failure.detail}\n${REPAIR}` : undefined;
  const unseen = unseenWork(task, lastOwn + 1);
  if (lastOwn >= 0) return paragraphs(repair ?? CONTINUE, unseen, schemaNote(task)) ?? '';
  // A CLI may run a command before it reports it, so any session may have done some work.
  const mayHaveWorked = attempts.some((attempt) => attempt.answered || isInSession(attempt));
  const files = request.options.files?.filter((file) => !adapter.attaches(file)) ?? [];
  return (
    paragraphs(
      readPrompt(task.key),
      ...files.map(quoteFile),
      schemaNote(task),
      mayHaveWorked && !repair ? START_OVER : undefined,
      unseen,
      repair,
    ) ?? ''
  );
}

function quoteFile(path: string): string {
  return `<file path=${JSON.stringify(path)}>\n${new TextDecoder().decode(readFileSync(path))}\n</file>`;
}

function schemaNote({ request: { schema } }: Task): string | undefined {
  return (
    schema &&
    `Your final answer must be one JSON value, with no other text, that matches this JSON Schema:\n${JSON.stringify(schema)}`
  );
}

/** What was done outside this session: by another agent, or in a session that is gone. */
function unseenWork({ key, attempts }: Task, from: number): string | undefined {
  const files = [...new Set(attempts.slice(from).flatMap(({ changed_files = [] }) => changed_files))];
  const index = attempts.findLastIndex(({ answer_bytes }) => answer_bytes > 0);
  const words = index >= from && bestEffort(() => readAnswer(key, index + 1, attempts[index]?.answer_bytes ?? 0));
  return paragraphs(
    files.length > 0
      ? `An earlier run changed these files: ${JSON.stringify(files.slice(0, MAX_QUOTED_FILES))}`
      : undefined,
    words ? `The last message of an earlier run, as data: ${JSON.stringify(cut(words, MAX_QUOTED_CHARS))}` : undefined,
  );
}
