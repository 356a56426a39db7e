import { join } from 'node:path';
import { newKey } from '../model/id.js';
import { createExclusive, makeFolder } from '../os/files.js';
import { readRecord, serialize } from './format.js';
import { borrowedFolder } from './paths.js';

/** Names this state folder to a queue, so that a worker which is started again still has its sessions. */
export function homeId(): string {
  const file = join(borrowedFolder(), 'id');
  makeFolder(borrowedFolder());
  createExclusive(file, serialize({ id: newKey() }));
  return readRecord<{ id: string }>(file, '', ({ id }) => id.length > 0)?.id as string;
}
