import type { JSX } from 'preact';
import type { LiveRow } from '../api/use-rows.js';
import { clock } from '../format.js';
import { Icon } from '../parts/icon.js';
import { useNow } from '../state/clock.js';

/** The server tells when a silence passes this, and when it then ends. A shorter one may have ended untold. */
const TOLD_MS = 10_000;
const STUCK_MS = 60_000;

export function Duration({ row }: { row: LiveRow }): JSX.Element {
  if (row.status === 'running') return <RunningClock row={row} />;
  return <>{row.duration_ms === undefined ? '' : clock(row.duration_ms)}</>;
}

function RunningClock({ row: { duration_ms = 0, arrived_at } }: { row: LiveRow }): JSX.Element {
  return <>{clock(duration_ms + useNow() - arrived_at)}</>;
}

export function Silence({ row: { idle_ms = 0, arrived_at } }: { row: LiveRow }): JSX.Element | null {
  const silentMs = idle_ms + useNow() - arrived_at;
  if (idle_ms <= TOLD_MS || silentMs < STUCK_MS) return null;
  return (
    <span class="status tone-warning">
      <Icon name="warning" />
      Silent for {clock(silentMs)}
    </span>
  );
}
