// The keys of a group's tasks, in the order in which they changed, so that a waiter need not read thousands again.
import { appendFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isKey } from '../model/id.js';
import { bestEffort, PRIVATE_FILE, readRange } from '../os/files.js';
import { groupFolder } from './paths.js';

function journalFile(group: string): string {
  return join(groupFolder(group), 'journal');
}

/** It is only a hint, so it may fail. */
export function noteChange(group: string, key: string): void {
  bestEffort(() => appendFileSync(journalFile(group), `${key}\n`, { mode: PRIVATE_FILE }));
}

/** Each call of the result gives the tasks that have changed since the last, and the first call all that ever have. */
export function followJournal(group: string): () => string[] {
  const sizeOf = (): number => bestEffort(() => statSync(journalFile(group), { throwIfNoEntry: false })?.size) ?? 0;
  let offset = 0;
  return () => {
    const length = sizeOf() - offset;
    const text =
      length > 0 ? (bestEffort(() => readRange(journalFile(group), offset, length).toString('latin1')) ?? '') : '';
    const whole = text.slice(0, text.lastIndexOf('\n') + 1);
    offset += whole.length;
    return whole.split('\n').filter(isKey);
  };
}
