import { SubagentError } from '../model/error.js';
import { ID_PATTERN, isKey } from '../model/id.js';
import type { Group } from '../model/task.js';
import { bestEffort } from '../os/files.js';
import { readGroup } from '../store/groups.js';
import { keyOfName } from '../store/names.js';
import { taskExists } from '../store/tasks.js';
import { findRepository, projectOf } from '../workspace/repository.js';

export interface Selection {
  project: string;
  keys: string[];
  /** Set where one id was given, and it is a group's. */
  group?: Group;
  /** One id was given, and it is a task's. */
  isOneTask?: boolean;
  /** No id was given, so it has what is left of each group. */
  isBare?: boolean;
}

export function currentProject(): string {
  return projectOf(currentFolder());
}

/** Where the project's config is: the root of the checkout, else this folder. */
export function currentRoot(): string {
  return rootOf(currentFolder());
}

export function rootOf(folder: string): string {
  return findRepository(folder)?.root ?? folder;
}

export function currentFolder(): string {
  const folder = bestEffort(() => process.cwd());
  if (folder) return folder;
  throw new SubagentError('invalid_usage', 'The current folder has been deleted', 'Change to a folder that exists');
}

export function checkId(id: string): void {
  if (ID_PATTERN.test(id)) return;
  const action = 'Use 1 to 64 of A-Z a-z 0-9 . _ -, starting with a letter or digit';
  throw new SubagentError('invalid_usage', `${JSON.stringify(id.slice(0, 100))} is not a valid task id`, action);
}

/** The task or group with this key. */
export function selectKey(project: string, key: string | undefined): Selection | undefined {
  if (key === undefined || !isKey(key)) return undefined;
  if (taskExists(key)) return { project, keys: [key], isOneTask: true };
  const group = readGroup(key);
  const keys = group?.tasks.filter(taskExists) ?? [];
  return keys.length > 0 ? { project, keys, group } : undefined;
}

/** A name in this project wins over a generated id. */
export function selectIds(ids: string[]): Selection {
  const project = currentProject();
  const found = [...new Set(ids)].map((id) => {
    checkId(id);
    const selection = selectKey(project, keyOfName(project, id)) ?? selectKey(project, id);
    if (selection) return selection;
    const action =
      'List tasks with `subagent-cli status --all`. A --task-id is known only in the project where it was given';
    throw new SubagentError('task_not_found', `There is no task ${id}`, action);
  });
  const [only, second] = found;
  return only && !second ? only : { project, keys: [...new Set(found.flatMap(({ keys }) => keys))] };
}

export function requireIds(ids: string[], verb: string): string[] {
  if (ids.length > 0) return ids;
  throw new SubagentError(
    'invalid_usage',
    `${verb} needs a task id`,
    `subagent-cli ${verb} ID (\`status\` lists the ids)`,
  );
}
