import type { Conflict } from '../model/landing.js';
import { envFlags } from '../model/request.js';
import { bestEffort } from '../os/files.js';
import { readTask } from '../store/tasks.js';

const MAX_NAMED = 5;
const MESSAGES = { conflict: 'Resolve the conflicts', verify: 'Make the merged work pass the check' };

/** The follow-ups in which authors mend their work on the base that they have been offered. */
export function mendCommands(
  keys: string[],
  cause: keyof typeof MESSAGES,
  idOf = (key: string): string => key,
): string {
  const commands = keys.map((key) => {
    const task = bestEffort(() => readTask(key));
    return `subagent-cli send ${idOf(key)} --rebase${task ? envFlags([task.request]) : ''} -- "${MESSAGES[cause]}"`;
  });
  return commands.join(' && ');
}

export function describeConflicts(conflicts: Conflict[]): string {
  const nameOf = (key: string): string => bestEffort(() => readTask(key))?.name ?? key;
  const some = (names: string[]): string =>
    names.slice(0, MAX_NAMED).join(', ') + (names.length > MAX_NAMED ? ', …' : '');
  const each = conflicts.slice(0, MAX_NAMED).map(({ key, files, against }) => {
    const other = against.length > 0 ? some(against.map(nameOf)) : 'what is there now';
    return `${nameOf(key)} conflicts with ${other} in ${some(files)}`;
  });
  return each.join('; ') + (conflicts.length > MAX_NAMED ? `; and ${conflicts.length - MAX_NAMED} more` : '');
}
