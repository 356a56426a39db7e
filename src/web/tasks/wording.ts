// What a task is called, and what it waits for.
import type { Row } from '../../server/shapes.js';
import { spaced } from '../format.js';
import { canApprove } from '../task/commands.js';

const HOLDS: Record<string, string> = {
  approval: 'Waits for approval',
  agent: 'Waits for its agent to work again',
  limit_reset: 'Waits for a limit to reset',
  resume: 'Waits to be resumed',
};

export const titleOf = ({ title, name, key }: Row): string => title || name || key;

/** A worktree's path would push the file's name out of sight. */
export const activityOf = ({ activity, workspace }: Row): string | undefined =>
  workspace ? activity?.replaceAll(`${workspace}/`, '') : activity;
export const workerOf = ({ from, member, agent }: Row): string =>
  from ? `${from} → ${member}` : (member ?? agent ?? '');

export function holdOf(row: Row): string | undefined {
  if (row.held_for === 'approval' && !canApprove(row)) return 'Waits behind an approval';
  return row.held_for && (HOLDS[row.held_for] ?? spaced(row.held_for));
}
