// Why a group's tasks wait for their queue, so that `status` can say it without Redis.
import { join } from 'node:path';
import { bestEffort, writeAtomic } from '../os/files.js';
import { readRecord, serialize } from './format.js';
import { groupFolder } from './paths.js';

/** By `keyOfDemand`. */
export type QueueNotes = Record<string, string>;

function fileOf(group: string): string {
  return join(groupFolder(group), 'queue-notes');
}

export function saveQueueNotes(group: string, notes: QueueNotes): void {
  bestEffort(() => writeAtomic(fileOf(group), serialize({ notes })));
}

export function readQueueNotes(group: string): QueueNotes {
  return bestEffort(() => readRecord<{ notes: QueueNotes }>(fileOf(group), group, ({ notes }) => !!notes))?.notes ?? {};
}
