// A cursor is the set of outcomes that a caller has been given. A small one is spelled out, which also works where
// the state folder is read-only; a large one names a file.
import { join } from 'node:path';
import { SubagentError } from '../model/error.js';
import { fingerprint } from '../model/text.js';
import { bestEffort, makeFolder, readText, removeOlderThan, writeAtomic } from '../os/files.js';
import { homePath } from './paths.js';

const STAMP_LENGTH = 7;
const MAX_SPELLED_OUT = 16;
const KEEP_MS = 7 * 86_400_000;

/** Stands for one outcome of one task: a task that is resumed gets another. */
export function stampOf(outcome: string): string {
  return fingerprint(outcome).slice(-STAMP_LENGTH);
}

export function saveCursor(stamps: Set<string>): string {
  const spelled = `c${[...stamps].join('')}`;
  if (stamps.size <= MAX_SPELLED_OUT) return spelled;
  const save = (): string => {
    const name = `f${fingerprint(spelled)}`;
    makeFolder(homePath('cursors'));
    writeAtomic(join(homePath('cursors'), name), spelled);
    return name;
  };
  return bestEffort(save) ?? spelled;
}

export function readCursor(cursor: string): Set<string> {
  const spelled = /^f\w{13}$/.test(cursor) ? readText(join(homePath('cursors'), cursor)) : cursor;
  if (spelled && /^c[a-z\d]*$/.test(spelled) && spelled.length % STAMP_LENGTH === 1) {
    return new Set(spelled.slice(1).match(new RegExp(`.{${STAMP_LENGTH}}`, 'g')));
  }
  const action = 'Pass the `cursor` of an earlier `wait`, or leave --after out';
  throw new SubagentError('invalid_usage', `${JSON.stringify(cursor)} is not a known cursor`, action);
}

export function removeOldCursors(): void {
  removeOlderThan(homePath('cursors'), KEEP_MS);
}
