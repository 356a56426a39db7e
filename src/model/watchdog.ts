import { formatDuration } from './duration.js';
import type { Failure } from './failure.js';
import { MAX_LOG_BYTES } from './limits.js';
import type { AgentOptions } from './options.js';
import type { Reading, Retries } from './reading.js';
import type { Request } from './request.js';
import type { Stop } from './task.js';
import { oneLine } from './text.js';

export const DEFAULT_IDLE_MS = 30 * 60_000;
const LINGER_MS = 2000;
const REJECTED_LOGINS = 3;
const UNREACHABLE_MS = 8000;
const UNREACHABLE_TRIES = 4;
const OUTAGE_MS = 5 * 60_000;
const OUTAGE_TRIES = 3;

/** Times are on the clock that stamped the reading's events. */
export interface Vitals {
  now: number;
  runningMs: number;
  lastOutputAt: number;
  logBytes: number;
  /** The reading covers the whole log. */
  caughtUp: boolean;
}

/** Why the attempt should be ended now, if it should. */
export function reasonToStop(reading: Reading, vitals: Vitals, request: Request): Stop | undefined {
  const breach = breachOf(reading, request);
  if (breach) return { phase: 'failed', failure: breach };
  if (vitals.logBytes > MAX_LOG_BYTES) return { phase: 'failed', failure: LOG_TOO_LARGE };
  if (reading.final && vitals.caughtUp) {
    return vitals.now - reading.final.at >= LINGER_MS ? { phase: 'lingering' } : undefined;
  }
  const { retries } = reading;
  const isLost = retries && vitals.caughtUp && isHopeless(retries, reading.answered, vitals.now);
  const failure = isLost ? retries.last : timeout(vitals, request.options, retries);
  return failure && { phase: 'failed', failure };
}

/** What we enforce by watching: a turn cap that the CLI lacks, and `read` on an agent that is trusted to ask. */
export function breachOf(
  { toolTurns, written, writingCommands }: Reading,
  { turn_cap, custom, access }: Request,
): Failure | undefined {
  const [change] = custom && access === 'read' ? [...written, ...writingCommands] : [];
  if (change !== undefined) {
    const detail = `The agent did not ask before a call that read forbids (${oneLine(change, 120)}), so it may have changed files`;
    return { cause: 'permission', detail, action: 'Check its changes, and set the agent to ask for permission' };
  }
  if (turn_cap === undefined || toolTurns <= turn_cap) return undefined;
  return { cause: 'max_turns', detail: `The agent was still calling tools after ${turn_cap} turns` };
}

export const LOG_TOO_LARGE: Failure = { cause: 'output_limit', detail: 'The agent wrote more than 1 GB of output' };

export function timeout(
  vitals: Pick<Vitals, 'now' | 'runningMs' | 'lastOutputAt'>,
  options: AgentOptions,
  retries?: Retries,
): Failure | undefined {
  const { timeout: total = 0, idle_timeout: idle = DEFAULT_IDLE_MS } = options;
  const lastError = retries ? `; its last error was: ${retries.last.detail}` : '';
  if (total > 0 && vitals.runningMs >= total) {
    return { cause: 'total', detail: `The agent was still running after ${formatDuration(total)}${lastError}` };
  }
  if (idle > 0 && vitals.now - vitals.lastOutputAt >= idle) {
    return { cause: 'idle', detail: `The agent was silent for ${formatDuration(idle)}${lastError}` };
  }
  return undefined;
}

/**
 * Silence after a retry may be a model that is thinking, so time alone never decides:
 * each rule also needs repeated errors, or a wait that the CLI has announced.
 */
function isHopeless(retries: Retries, answered: boolean, now: number): boolean {
  const { last, sameCause } = retries;
  if (retries.recovering) return false;
  if (last.cause === 'billing' || last.cause === 'usage_limit') return true;
  if (last.cause === 'auth' && sameCause.count >= REJECTED_LOGINS) return true;
  if (last.cause === 'network' && !answered) {
    // Back-off has jitter: a try that is due at 8 s may come a little early.
    if (sameCause.lastAt - sameCause.firstAt >= UNREACHABLE_MS - 1000) return true;
    // A try that is announced for later than that is not waited for.
    const isNextLate = sameCause.lastAt + (retries.delay_ms ?? 0) - sameCause.firstAt > UNREACHABLE_MS;
    const tries = sameCause.count + Number(isNextLate);
    if (tries >= UNREACHABLE_TRIES && now - sameCause.firstAt >= UNREACHABLE_MS) return true;
  }
  if ((retries.delay_ms ?? 0) >= OUTAGE_MS) return true;
  return now - retries.firstAt >= OUTAGE_MS && (retries.count >= OUTAGE_TRIES || last.cause === 'rate_limit');
}
