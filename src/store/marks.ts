import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isKey } from '../model/id.js';
import { bestEffort, listFolder, removeFile, touch } from '../os/files.js';
import { projectPath } from './paths.js';

/** Per project: tasks that may still be unfinished, and tasks whose outcome no reply has returned. */
export type Mark = 'unfinished' | 'unread';

export function setMark(project: string, mark: Mark, key: string): void {
  touch(join(projectPath(project, mark), key));
}

/** A mark that stays costs one needless look, so this may fail, as it does in a read-only sandbox. */
export function clearMark(project: string, mark: Mark, key: string): void {
  bestEffort(() => removeFile(join(projectPath(project, mark), key)));
}

export function hasMark(project: string, mark: Mark, key: string): boolean {
  return existsSync(join(projectPath(project, mark), key));
}

export function listMarked(project: string, mark: Mark): string[] {
  return listFolder(projectPath(project, mark)).filter(isKey);
}
