import { join } from 'node:path';
import { createExclusive, listFolder, makeFolder, readText, removeFile, writeAtomic } from '../os/files.js';
import { projectPath } from './paths.js';

/** In hex, since file systems may fold case, and Windows reserves names such as `con`. */
function nameFile(project: string, name: string): string {
  return join(projectPath(project, 'names'), Buffer.from(name).toString('hex'));
}

export function keyOfName(project: string, name: string): string | undefined {
  return readText(nameFile(project, name));
}

/** Slow: for a task whose own record cannot be read. */
export function nameOfKey(project: string, key: string): string | undefined {
  const names = listFolder(projectPath(project, 'names')).map((hex) => Buffer.from(hex, 'hex').toString());
  return names.find((name) => keyOfName(project, name) === key);
}

/** Points the name to `to`, or to nothing, provided that it still points to `from`. */
export async function moveName(
  project: string,
  name: string,
  from: string | undefined,
  to: string | undefined,
): Promise<boolean> {
  const file = nameFile(project, name);
  makeFolder(projectPath(project, 'names'));
  if (from === undefined) return to === undefined || createExclusive(file, to);
  const { withLock } = await import('../os/lock.js');
  return withLock(file, () => {
    if (readText(file) !== from) return false;
    if (to === undefined) removeFile(file);
    else writeAtomic(file, to);
    return true;
  });
}
