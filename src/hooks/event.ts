import { DEFAULT_MAX_CHARS, shorten } from '../api/bound.js';
import { entryOf } from '../api/entry.js';
import { withAnswer, withFewFiles } from '../api/fill.js';
import type { TaskReply } from '../api/response.js';
import type { HookEvent } from '../config/hook-shape.js';
import { promptOf } from '../engine/prompt.js';
import { Masker } from '../model/secrets.js';
import { isSettled, type Task } from '../model/task.js';
import { cut } from '../model/text.js';
import { bestEffort } from '../os/files.js';
import { signaturesOf } from '../store/signatures.js';

/** What a hook is given: the task's reply, and what a caller would know already. */
export interface TaskEvent extends Omit<TaskReply, 'access'> {
  event: HookEvent;
  at: string;
  /** Its generated id, which works from any folder. */
  key: string;
  group_id?: string;
  project: string;
  cwd: string;
  access: string;
  model?: string;
  prompt: string;
}

export async function eventOf(event: HookEvent, task: Task, secrets: string[], at = Date.now()): Promise<TaskEvent> {
  const entry = entryOf({ task }, task.project);
  const reply = isSettled(task.state) ? shorten(await withAnswer(entry), DEFAULT_MAX_CHARS) : entry.reply;
  const { key, group, request } = task;
  const prompt = new Masker([...secrets], signaturesOf(task)).mask(bestEffort(() => promptOf(task)) ?? '');
  return {
    event,
    at: new Date(at).toISOString(),
    ...withFewFiles(reply),
    key,
    group_id: group === key ? undefined : group,
    project: request.root,
    cwd: request.cwd,
    access: reply.access ?? request.access,
    model: request.options.model,
    // A veto may turn on any part of it.
    prompt: event === 'before' ? prompt : cut(prompt, DEFAULT_MAX_CHARS),
  };
}
