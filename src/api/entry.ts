import { type Observation, observe } from '../engine/observe.js';
import { SubagentError } from '../model/error.js';
import type { Task } from '../model/task.js';
import { sentBy } from '../model/team.js';
import { bestEffort } from '../os/files.js';
import { keyOfName, nameOfKey } from '../store/names.js';
import { readTask, taskExists } from '../store/tasks.js';
import { readThread } from '../store/threads.js';
import { describe } from './describe.js';
import type { TaskReply } from './response.js';

/** One task, ready for a reply. Its answer and its activity cost more to read, so they are added later. */
export interface Entry {
  key: string;
  reply: TaskReply;
  /** Left out where its record cannot be read. */
  seen?: Observation;
}

/** A task that has just been removed is left out. */
export async function loadEntries(project: string, keys: Iterable<string>, agent?: string): Promise<Entry[]> {
  const entries: Entry[] = [];
  for (const key of keys) {
    const entry = await loadEntry(project, key);
    if (entry && (!agent || isOf(entry, agent))) entries.push(entry);
  }
  return entries;
}

/** `filter` is an `--agent`, which may list several agents and personas. */
export function namesIn(filter: string | undefined): string[] | undefined {
  return filter?.split(',').map((name) => name.trim().toLowerCase());
}

export function isAmong(filter: string, ...names: (string | undefined)[]): boolean {
  return namesIn(filter)?.some((name) => names.includes(name)) === true;
}

export function isOf({ reply, seen }: Entry, filter: string): boolean {
  return isAmong(filter, reply.agent, seen?.task.request.options.persona);
}

/** With the messages that these tasks have sent, of which there may be more than when they were selected. */
export async function loadWithMessages(project: string, keys: string[], agent?: string): Promise<Entry[]> {
  const entries = new Map((await loadEntries(project, keys, agent)).map((entry) => [entry.key, entry]));
  for (const { seen } of entries.values()) {
    const messages = seen ? sentBy(seen.task).filter((key) => !entries.has(key)) : [];
    for (const entry of await loadEntries(project, messages)) entries.set(entry.key, entry);
  }
  return [...entries.values()];
}

/** For a command that can do nothing with a damaged task. */
export function requireTask(entry: Entry | undefined): Task {
  if (entry?.seen) return entry.seen.task;
  if (!entry) throw new SubagentError('task_not_found', 'The task has just been removed', 'subagent-cli status');
  throw new SubagentError('state_damaged', `${entry.reply.detail}`, `${entry.reply.action}`);
}

export function oldestFirst(entries: Entry[]): Entry[] {
  return entries.toSorted((a, b) => (a.seen?.task.created_at ?? 0) - (b.seen?.task.created_at ?? 0));
}

export function entryOf(seen: Observation, project: string): Entry {
  const { task } = seen;
  return {
    key: task.key,
    seen,
    reply: { ...describe(seen, idOf(task, project)), follow_up: followUpOf(task, project) },
  };
}

async function loadEntry(project: string, key: string): Promise<Entry | undefined> {
  try {
    const seen = await observe(key);
    return seen && entryOf(seen, project);
  } catch (error) {
    if (!(error instanceof SubagentError)) throw error;
    return { key, reply: { task_id: nameOfKey(project, key) ?? key, status: 'failed', ...error.toJSON() } };
  }
}

/** An id that works where the command was typed: the name while it still means this, else the generated id. */
export function idOf({ key, name }: { key: string; name?: string }, project: string): string {
  return name !== undefined && keyOfName(project, name) === key ? name : key;
}

/** The latest one, lest a reply about an earlier turn pass for the last word. */
function followUpOf({ key, follows }: Task, project: string): string | undefined {
  const later = readThread(follows?.thread ?? key);
  const latest = later.slice(later.lastIndexOf(key) + 1).findLast(taskExists);
  return latest && idOf(bestEffort(() => readTask(latest)) ?? { key: latest }, project);
}
