import type { JSX } from 'preact';
import type { SeveralReply, Status } from '../../api/response.js';
import { whole } from '../format.js';
import { Icon } from './icon.js';

export const STATUS_NAMES: Record<Status, string> = {
  running: 'Running',
  held: 'Held',
  queued: 'Queued',
  completed: 'Completed',
  failed: 'Failed',
  cancelled: 'Cancelled',
  skipped: 'Skipped',
};

export const STATUSES = Object.keys(STATUS_NAMES) as Status[];

export function StatusBadge({ status, label }: { status: Status; label?: string }): JSX.Element {
  return (
    <span class={`status tone-${status}`}>
      <Icon name={status} />
      {label ?? STATUS_NAMES[status]}
    </span>
  );
}

export function Counts({ counts }: Pick<SeveralReply, 'counts'>): JSX.Element {
  return (
    <span class="cluster">
      {STATUSES.filter((status) => counts[status]).map((status) => (
        <StatusBadge key={status} status={status} label={`${whole(counts[status] ?? 0)} ${status}`} />
      ))}
    </span>
  );
}
