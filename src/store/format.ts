import { hasCode, messageOf, SubagentError } from '../model/error.js';
import { isDiskFull, readText } from '../os/files.js';
import { stateHome } from './paths.js';

export const FORMAT = 1;

export function serialize(record: object): string {
  return JSON.stringify({ format: FORMAT, ...record });
}

export function damaged(path: string, reason: string, id: string): SubagentError {
  const action = `Its other files are beside it. To remove it: subagent-cli cleanup ${id} --force`;
  return new SubagentError('state_damaged', `${path} is damaged: ${reason}`, action);
}

/** `isWhole` may throw on a record that lacks a part. */
export function readRecord<Stored>(path: string, id: string, isWhole: (record: Stored) => boolean): Stored | undefined {
  let stored: Stored & { format?: number };
  try {
    const text = readText(path);
    if (text === undefined) return undefined;
    stored = JSON.parse(text);
    if (stored.format === FORMAT && isWhole(stored)) return stored;
  } catch (error) {
    if (hasCode(error, 'EACCES', 'EMFILE', 'ENFILE')) throw error;
    throw damaged(path, error instanceof TypeError ? 'a field is missing' : messageOf(error), id);
  }
  if ((stored.format ?? 0) <= FORMAT) throw damaged(path, 'a field is missing or wrong', id);
  const detail = `${path} has format ${stored.format}, from a newer subagent-cli; this one reads format ${FORMAT}`;
  throw new SubagentError('unsupported', detail, 'Upgrade subagent-cli');
}

/** We write nowhere but in the state folder, so these errors are always about it. */
export function asStateError(thrown: unknown): SubagentError | undefined {
  const isFull = hasCode(thrown, 'ENOSPC', 'EDQUOT', 'EFBIG') || isDiskFull(stateHome());
  const isClosed = hasCode(thrown, 'EACCES', 'EPERM', 'EROFS', 'ENOTDIR', 'EEXIST', 'ENOENT', 'ELOOP', 'ENOTSUP');
  if (!isFull && !isClosed) return undefined;
  const problem = isFull ? 'is on a full disk' : 'cannot be written';
  return new SubagentError(
    'state_unwritable',
    `The state folder ${stateHome()} ${problem} (${messageOf(thrown)})`,
    isFull
      ? 'Free some space, for example with `subagent-cli cleanup`, or set SUBAGENT_HOME to a folder on another disk'
      : 'Fix its permissions, or set SUBAGENT_HOME to a folder that you can write',
  );
}
