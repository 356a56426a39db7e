import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { placeOf } from '../engine/changes.js';
import { versionFile } from '../engine/versions.js';
import type { Task } from '../model/task.js';
import { bestEffort } from '../os/files.js';
import { copyCommand } from '../os/shell.js';
import { readTask } from '../store/tasks.js';
import { idOf } from './entry.js';
import type { Overlap } from './response.js';

/** The files that the task and a neighbour both wrote. A neighbour counts once its attempt has ended. */
export function overlapsOf(task: Task): Overlap[] | undefined {
  const root = placeOf(task)?.root;
  const overlaps = new Map<string, Map<string, string | undefined>>();
  const note = (file: string, writer: Task, attempt: number): void => {
    const path = join(root as string, file);
    const copy = versionFile(writer.key, attempt, path);
    const restore = existsSync(copy) ? copyCommand(copy, path) : undefined;
    overlaps.getOrInsert(file, new Map()).set(idOf(writer, task.project), restore);
  };
  for (const [index, { neighbours = [], touched }] of root ? task.attempts.entries() : []) {
    const own = new Set(touched);
    for (const [key = '', attempt] of neighbours.map((neighbour) => neighbour.split('/'))) {
      const other = bestEffort(() => readTask(key));
      for (const file of other?.attempts[Number(attempt) - 1]?.touched?.filter((path) => own.has(path)) ?? []) {
        note(file, task, index + 1);
        note(file, other as Task, Number(attempt));
      }
    }
  }
  const listed = [...overlaps].map(([file, versions]) => ({
    file,
    versions: [...versions].map(([task_id, restore]) => ({ task_id, restore })),
  }));
  return listed.length > 0 ? listed : undefined;
}
