// A process that we cannot see, in another container or on another host, shows that it lives by touching a file.
// The file's mtime is set to the machine's monotonic clock, which stands still while the machine sleeps.
import { statSync, utimesSync } from 'node:fs';
import type { Identity } from '../model/process.js';
import { bestEffort } from './files.js';
import { isThisBoot } from './identity.js';
import { isNode } from './platform.js';

export const PULSE_MS = 5000;
const SILENCE_MS = 120_000;
/** No machine has been up since before this date, so a later mtime is an ordinary one. */
const EARLIEST_DATE_MS = 1e12;

/** On Bun and Deno it starts with the process, so there the date has to do. */
function machineClockMs(): number {
  return Number(process.hrtime.bigint() / 1_000_000n);
}

export function pulse(path: string): void {
  bestEffort(() => utimesSync(path, new Date(), new Date(isNode ? machineClockMs() : Date.now())));
}

export function hasPulseStopped(path: string, identity: Identity): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return false;
  const isOnOurClock = isNode && isThisBoot(identity) && stats.mtimeMs < EARLIEST_DATE_MS;
  return (isOnOurClock ? machineClockMs() - stats.mtimeMs : Date.now() - stats.ctimeMs) > SILENCE_MS;
}
