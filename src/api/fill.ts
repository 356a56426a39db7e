import { SubagentError } from '../model/error.js';
import { lastAnswered } from '../model/task.js';
import { attemptFile } from '../store/paths.js';
import { readAnswer } from '../store/tasks.js';
import type { Entry } from './entry.js';
import type { TaskReply } from './response.js';

const MAX_LISTED_FILES = 50;

export interface Filled {
  reply: TaskReply;
  /** Where the whole answer is stored, if it is. */
  answerFile?: string;
}

/** The reply without an answer: with what a running task is doing instead. */
export async function withActivity({ reply, seen }: Entry): Promise<TaskReply> {
  if (seen?.task.state.phase !== 'running') return reply;
  const { activityOf } = await import('../engine/activity.js');
  return { ...reply, ...(await activityOf(seen.task, seen.task.state)) };
}

/** The reply with the answer or, if the task did not complete, with what there is so far. */
export async function withAnswer(entry: Entry): Promise<Filled> {
  const filled = await withText(entry);
  if (entry.seen?.task.attempts.some(({ neighbours }) => neighbours))
    filled.reply = { ...filled.reply, overlaps: (await import('./overlaps.js')).overlapsOf(entry.seen.task) };
  const { status, result } = filled.reply;
  if (status !== 'completed' || !result || !entry.seen?.task.request.schema) return filled;
  const structured = (await import('../model/structured.js')).jsonIn(result)?.value;
  return { ...filled, reply: { ...filled.reply, structured } };
}

async function withText(entry: Entry): Promise<Filled> {
  const reply = await withActivity(entry);
  if (!entry.seen) return { reply };
  const { task, answer } = entry.seen;
  if (task.state.phase === 'running' && !task.state.step) {
    const { latestText } = await import('../engine/activity.js');
    return { reply: { ...reply, result: (await latestText(task)) || undefined } };
  }
  if (answer && !task.attempts.at(-1)?.step) return { reply: { ...reply, result: answer } };
  const attempt = lastAnswered(task);
  const bytes = task.attempts[attempt - 1]?.answer_bytes;
  if (!bytes) return { reply };
  try {
    const result = readAnswer(task.key, attempt, bytes);
    return { reply: { ...reply, result }, answerFile: attemptFile(task.key, attempt, 'answer') };
  } catch (error) {
    if (!(error instanceof SubagentError)) throw error;
    // The answer was taken from the log, which may still hold it.
    const result = await (await import('../engine/activity.js')).replayText(task, attempt);
    if (Buffer.byteLength(result) === bytes) return { reply: { ...reply, result } };
    return { reply: { ...reply, status: 'failed', cause: undefined, ...error.toJSON() } };
  }
}

/** For a reply about several tasks; `result ID` lists all. */
export function withFewFiles<Reply extends Pick<TaskReply, 'changed_files'>>(
  reply: Reply,
  most: number = MAX_LISTED_FILES,
): Reply {
  const extra = (reply.changed_files?.length ?? 0) - most;
  if (extra <= 0) return reply;
  return { ...reply, changed_files: reply.changed_files?.slice(0, most), changed_files_omitted: extra };
}
