// What a command asks of a queue itself.

import { handOver } from '../engine/hand-over.js';
import type { Draft } from '../engine/submit.js';
import { demandOf, keyOfDemand } from '../model/lending.js';
import type { Task } from '../model/task.js';
import { withLink } from '../queue/link.js';
import { stop } from '../queue/revoke.js';
import { liveWorkers, whyUnserved } from '../queue/roster.js';
import { type QueueNotes, saveQueueNotes } from '../store/queue-notes.js';
import { Objects } from '../workspace/objects.js';
import { checkQueuedSize } from '../workspace/packs.js';
import type { WorkerReply } from './replies.js';

export async function workersOf(queue: string): Promise<WorkerReply[]> {
  return (await withLink(queue, liveWorkers)).map(({ life: _, home: __, ...shown }) => shown);
}

/** Refuses if Redis cannot be used, and else says which of the tasks nobody would take now. */
export async function checkQueues(tasks: Task[]): Promise<QueueNotes> {
  const demands = [
    ...new Map(tasks.flatMap((task) => demandOf(task) ?? []).map((demand) => [keyOfDemand(demand), demand])),
  ];
  const notes: QueueNotes = {};
  for (const queue of new Set(demands.map(([, demand]) => demand.queue))) {
    const workers = await withLink(queue, liveWorkers);
    for (const [key, demand] of demands) {
      const note = demand.queue === queue && whyUnserved(workers, demand);
      if (note) notes[key] = note;
    }
  }
  return notes;
}

/** Returns a hand-over that first puts what it has found on record, so that the very first `status` has it. */
export async function admitToQueues(drafts: Draft[]): Promise<typeof handOver> {
  const tasks = drafts.map(({ chain, worktree }) => ({ request: chain[0], worktree }) as Task);
  const bases = new Map(
    tasks.flatMap(({ worktree }) => (worktree?.base ? [[worktree.base, worktree.common_dir] as const] : [])),
  );
  const sizes = [...bases].map(async ([base, commonDir]) => checkQueuedSize(await Objects.of(commonDir), base));
  const [notes] = await Promise.all([checkQueues(tasks), ...sizes]);
  return (tenure, ...rest) => {
    saveQueueNotes(tenure.group, notes);
    return handOver(tenure, ...rest);
  };
}

/** For tasks that were cancelled with no supervisor to tell their workers. */
export async function revoke(tasks: Task[]): Promise<void> {
  const queueOf = ({ request }: Task): string => request.options.queue as string;
  for (const queue of new Set(tasks.map(queueOf))) {
    const loans = tasks.flatMap((task) => (queueOf(task) === queue && task.loan) || []);
    await withLink(queue, (link) => Promise.all(loans.map(({ id }) => stop(link, id, 'done'))));
  }
}
