import type { Attendance } from '../api/accepted.js';
import { isTerminal } from './output.js';

const STDERR = 2;

/**
 * Runs a command that waits. A signal ends the wait with a reply and leaves the work running, except that
 * Ctrl-C cancels work which this command has started. A terminal gets live progress.
 */
export async function attending<Result>(wait: (attendance: Attendance) => Promise<Result>): Promise<Result> {
  const [leaving, cancelling] = [new AbortController(), new AbortController()];
  const progress = isTerminal(STDERR) ? new (await import('./progress.js')).Progress() : undefined;
  const listen = (onInterrupt: AbortController): void => {
    // Once only: a second Ctrl-C ends this process the usual way.
    process.once('SIGINT', () => onInterrupt.abort());
    process.once('SIGTERM', () => leaving.abort());
  };
  try {
    return await wait({
      signal: leaving.signal,
      cancelSignal: cancelling.signal,
      onWait: ({ ownsWork }) => listen(ownsWork ? cancelling : leaving),
      onRound: progress && ((pending) => progress.show(pending)),
    });
  } finally {
    progress?.clear();
  }
}
