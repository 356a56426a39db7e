// What can be done with a task, so that only that is offered. The server has the last word.
import { isFinishedStatus } from '../../api/response.js';
import type { Row } from '../../server/shapes.js';
import { change } from '../api/request.js';

export function command<Reply>(key: string, verb: string, options: object = {}): Promise<Reply> {
  return change('POST', `tasks/${key}/${verb}`, options);
}

export const isAtWork = ({ status }: Row): boolean => status === 'running' || status === 'queued';
export const canCancel = ({ status }: Row): boolean => !isFinishedStatus(status);
export const hasUnapplied = ({ has_worktree, is_applied }: Row): boolean => !!has_worktree && !is_applied;
export const canApply = (row: Row): boolean => row.status === 'completed' && hasUnapplied(row);
export const canApprove = ({ grant }: Row): boolean => !!grant;

/** The sender of a message that has ended is told so, and goes on without it. */
export function canResume({ status, held_for, sender, error }: Row): boolean {
  if (status === 'held') return held_for !== 'approval';
  return isFinishedStatus(status) && status !== 'completed' && !sender && error !== 'state_damaged';
}
