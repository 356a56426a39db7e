// A save names the version that it was made from, so that it cannot undo an edit made on disk meanwhile.
import { createHash } from 'node:crypto';
import { text } from '../model/option.js';
import type { Refusal } from './shapes.js';

export const VERSION = {
  version: {
    ...text('version'),
    description: 'The `version` of what is replaced. Without it, nothing may be there yet',
  },
};

export class Conflict extends Error {
  constructor(readonly refusal: Refusal) {
    super(refusal.detail);
  }
}

/** Of what is shown, so that it tells nothing of a masked key. Such a key is kept as it is on disk anyway. */
export function versionOf(shown: unknown): string {
  return createHash('sha256').update(JSON.stringify(shown)).digest('hex').slice(0, 16);
}

/** `shown` is what is there now, if anything is. */
export function checkVersion(subject: string, shown: unknown, given: string | undefined): void {
  if (given === (shown === undefined ? undefined : versionOf(shown))) return;
  const [detail, action] =
    given === undefined
      ? [`${subject} is already there`, 'To replace it, give its `version` as ?version=']
      : [
          `${subject} has ${shown === undefined ? 'been removed' : 'changed'} on disk meanwhile`,
          'Copy what you typed, load it again and redo your edit',
        ];
  throw new Conflict({ error: 'changed', detail, action: `${action}; nothing was saved` });
}
