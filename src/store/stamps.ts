// Cheap signs of change, for a reader that keeps many tasks in memory.
import { statSync } from 'node:fs';
import { bestEffort, changedAt } from '../os/files.js';
import { projectPath, taskFolder } from './paths.js';

/** File times are coarse, so a path this fresh could change again and keep its time. */
const SETTLING_MS = 15;

/** `NaN`, which equals nothing, while it is too fresh to tell. */
function stampAt(path: string): number {
  const stats = bestEffort(() => statSync(path, { throwIfNoEntry: false }));
  if (!stats) return 0;
  return Math.abs(Date.now() - changedAt(stats)) < SETTLING_MS ? Number.NaN : changedAt(stats);
}

/** Its record changes by a rename in this folder. */
export function taskStamp(key: string): number {
  return stampAt(taskFolder(key));
}

export function listStamp(project: string, list: 'history' | 'unfinished'): number {
  return stampAt(projectPath(project, list));
}
