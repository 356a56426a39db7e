// A claim is a folder that holds one empty file, named for its holder. Taking it is one rename, which fails on a
// folder that is not empty. Dropping it names the holder, so a late or repeated drop cannot harm the next one.
import { existsSync, renameSync, rmdirSync } from 'node:fs';
import { join } from 'node:path';
import { hasCode } from '../model/error.js';
import { bestEffort, listFolder, removeFile, removeTree, touch } from './files.js';

/** `draft` is a free path on the same disk. */
export function takeClaim(path: string, holder: string, draft: string): boolean {
  touch(join(draft, holder));
  try {
    renameSync(draft, path);
    return true;
  } catch (error) {
    removeTree(draft);
    if (hasCode(error, 'ENOTEMPTY', 'EEXIST', 'EPERM')) return false;
    throw error;
  }
}

export function passClaim(path: string, from: string, to: string): boolean {
  const pass = (): boolean => {
    renameSync(join(path, from), join(path, to));
    return true;
  };
  return existsSync(join(path, from)) && (bestEffort(pass) ?? false);
}

export function holderOf(path: string): string | undefined {
  return listFolder(path)[0];
}

export function dropClaim(path: string, holder: string | undefined): void {
  if (holder) removeFile(join(path, holder));
  bestEffort(() => rmdirSync(path));
}
