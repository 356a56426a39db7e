import { requestFor } from '../model/step.js';
import { currentAttempt, type Running, type Stop, type Task } from '../model/task.js';
import { reasonToStop } from '../model/watchdog.js';
import type { Bell } from '../os/bell.js';
import { attemptFolder } from '../store/paths.js';
import type { AttemptLog } from './attempt-log.js';
import { traceOf } from './orphan.js';

const TICK_MS = 1000;
const ALERT_TICK_MS = 200;
/** From here on, an exit status stands for a signal. */
const SIGNALLED = 128;

interface Vigil {
  log: AttemptLog;
  bell: Bell;
  cancellation: AbortSignal;
  clock(): number;
  /** How long the agent had run when `clock` started. */
  ranBefore: number;
  hasEnded(): boolean;
  /** Called on each look, once the model has answered. */
  onAnswered(): void;
}

/** Reads the log until the agent ends, or until there is a reason to stop it. */
export async function keepVigil(task: Task, running: Running, vigil: Vigil): Promise<Stop | undefined> {
  const { log, bell, cancellation, clock, ranBefore, hasEnded, onAnswered } = vigil;
  const request = requestFor(task, running.step);
  const earlierMs = task.attempts
    .slice(task.resumed_after)
    .reduce((sum, { duration_ms }) => sum + duration_ms, ranBefore);
  log.measure();
  let [size, lastOutputAt] = [log.size, Math.min(0, Math.max(log.modifiedAt, running.started_at) - Date.now())];
  bell.watch([attemptFolder(task.key, currentAttempt(task))]);
  while (!running.stop && !hasEnded()) {
    const caughtUp = log.readSome();
    if (!caughtUp) bell.ring();
    if (log.reading.answered) onAnswered();
    const now = clock();
    if (log.size !== size) [size, lastOutputAt] = [log.size, now];
    // A cancel that comes after the final event must not throw the answer away.
    if (cancellation.aborted) return { phase: log.reading.final ? 'lingering' : 'cancelled' };
    const vitals = { now, runningMs: earlierMs + now, lastOutputAt, logBytes: size, caughtUp };
    const stop = reasonToStop(log.reading, vitals, request);
    if (stop) return stop;
    await bell.sleep(log.reading.final || log.reading.retries ? ALERT_TICK_MS : TICK_MS);
  }
  // The signal that cancels us may have ended the agent first.
  const isCutShort =
    cancellation.aborted &&
    !running.stop &&
    (traceOf(task, running, { watched: true })?.exitCode ?? SIGNALLED) >= SIGNALLED;
  return isCutShort && !log.readAll().reading.final ? { phase: 'cancelled' } : running.stop;
}
