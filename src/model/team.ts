// A team is a tree of tasks. The goal is its root, and each message is a task below the one that sent it. A task that
// has sent messages goes back to the queue until they have all finished, and their outcomes are its next turn's input.
import type { AgentOptions } from './options.js';
import type { Request } from './request.js';
import type { Task } from './task.js';

export const DEFAULT_MAX_HOPS = 30;

export interface Member {
  name: string;
  /** Its agent's request, then those of its fallbacks. */
  chain: Request[];
  reviewer?: Request;
  description?: string;
}

export interface Message {
  to: string;
  text: string;
}

/** A task's place in a team. */
export interface Seat {
  member: string;
  /** All members, in order. */
  names: string[];
  /** Only a goal has it, with the lead first. */
  roster?: Member[];
  /** Only a goal has them: the options that hold for each goal of the conversation, whichever member gets it. */
  gates?: AgentOptions;
  /** Only a message has it. `thread` is that of its goal. */
  from?: { member: string; task: string; goal: string; thread: string };
}

/** Whether another task has sent it, and answers for it. */
export function isMessage({ team }: Task): boolean {
  return team?.from !== undefined;
}

export function othersOf({ names, member }: Seat): string[] {
  return names.filter((name) => name !== member);
}

export function threadOf({ key, follows, team }: Task): string {
  return follows?.thread ?? team?.from?.thread ?? key;
}

/** A goal's change is that of its whole team. */
export function mayWrite({ request, team }: Pick<Task, 'request' | 'team'>): boolean {
  return request.access !== 'read' || team?.roster?.some(({ chain }) => chain[0]?.access !== 'read') === true;
}

/** A session has one turn at a time, and a team's workspace one writer. */
export function takeTurns(a: Task, b: Task): boolean {
  const areWriters = a.request.access !== 'read' && b.request.access !== 'read';
  return threadOf(a) === threadOf(b) && (areWriters || a.team?.member === b.team?.member);
}

/** The keys of all the messages that it has sent. */
export function sentBy({ team, attempts }: Task): string[] {
  return team ? attempts.flatMap(({ sent = [] }) => sent.map(({ key }) => key)) : [];
}

/** The keys of the messages whose outcomes no turn of it has been given yet. */
export function awaitedBy({ state, attempts }: Task): string[] {
  return (state.phase !== 'running' && attempts.at(-1)?.sent?.map(({ key }) => key)) || [];
}

/** A message whose sender has been told its outcome must not run again. */
export function isAnswered({ key, team }: Task, find: (key: string) => Task | undefined): boolean {
  const sender = team?.from && find(team.from.task);
  return team?.from !== undefined && !(sender && awaitedBy(sender).includes(key) && !isAnswered(sender, find));
}

/** The task, and all below it, each before those that it sent. */
export function treeOf(task: Task, find: (key: string) => Task | undefined): Task[] {
  const tree = [task];
  for (const sender of tree) tree.push(...sentBy(sender).flatMap((key) => find(key) ?? []));
  return tree;
}
