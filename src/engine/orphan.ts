// What became of a task whose supervisor is gone. Nothing here writes: `status` shows what recovery would record.

import { findSecrets, mask } from '../model/secrets.js';
import { currentAttempt, type Running, type Task } from '../model/task.js';
import { oneLine } from '../model/text.js';
import { ABANDONED, type Change, holdForResume } from '../model/transition.js';
import { KILLED_STATUS, NEVER_STARTED, readExit } from '../os/exit-file.js';
import { bestEffort, isDiskFull, readText } from '../os/files.js';
import { hasRequest } from '../store/inbox.js';
import { currentTenure, readOwner, supervisorLog } from '../store/owners.js';
import { exitFile, stateHome } from '../store/paths.js';
import { isAbandoned } from './abandoned.js';
import { isAgentGone } from './agent-life.js';
import { AttemptLog } from './attempt-log.js';
import { type Conclusion, conclude } from './conclude.js';

const UNSTARTED = 'Its supervisor ended before the agent, or a check, was started';
export const HELD_UNSTARTED: Change = holdForResume(UNSTARTED);

export interface Trace {
  exitCode?: number;
  at?: number;
  neverStarted?: boolean;
}

/** What the attempt's processes left behind, or `undefined` while they may still run. */
export function traceOf(task: Task, running: Running, { watched = false } = {}): Trace | undefined {
  const path = exitFile(task.key, currentAttempt(task), running.tree.marker);
  if (!readExit(path) && !isAgentGone(task, running)) return undefined;
  // Read again: the shim may have written the file and gone between the two looks.
  const exit = readExit(path);
  if (exit?.status === NEVER_STARTED) return { neverStarted: true };
  // Where everything is killed, the shim may live just long enough to note the agent's death.
  return { exitCode: exit?.status === KILLED_STATUS && !watched ? undefined : exit?.status, at: exit?.at };
}

/** `undefined` while its agent is still at work. */
export async function fateOf(task: Task): Promise<{ change: Change } | { conclusion: Conclusion } | undefined> {
  const { state } = task;
  if (task.loan && (state.phase === 'running' || state.phase === 'starting'))
    return {
      change: holdForResume(
        'Its supervisor ended while it was with the queue. A `wait` or a `resume` takes what its worker has done',
      ),
    };
  const isCancelled = hasRequest(task.group, `request-cancel-${task.key}`);
  if (state.phase !== 'running')
    return { change: isCancelled ? { type: 'cancel', at: Date.now() } : fateOfUnstarted(task) };
  const trace = traceOf(task, state);
  if (!trace) return undefined;
  if (trace.neverStarted) return { change: HELD_UNSTARTED };
  const log = await AttemptLog.open(task, currentAttempt(task));
  log.measure();
  const at = Math.round(trace.at ?? Math.max(log.modifiedAt, state.started_at));
  const stop = state.stop ?? (isCancelled && !log.readAll().reading.final ? { phase: 'cancelled' } : undefined);
  return {
    conclusion: await conclude(task, { ...state, stop }, log, { exitCode: trace.exitCode, at, watched: false }),
  };
}

/** Starting it would use the account of whoever happens to recover it, so it waits for `resume`. */
function fateOfUnstarted(task: Task): Change {
  if (isAbandoned(task)) return { type: 'cancel', at: task.created_at, detail: ABANDONED };
  if (task.state.phase === 'held')
    return holdForResume(`Its supervisor ended while it waited for a limit: ${task.state.detail}`);
  const fullDisk = isDiskFull(stateHome()) ? `; the disk of ${stateHome()} is full` : '';
  for (let { epoch } = currentTenure(task.group); epoch > 0; epoch--) {
    const tenure = { group: task.group, epoch };
    const owner = readOwner(tenure);
    if (owner?.role !== 'supervisor') continue;
    if (owner.ready) break;
    const stderr = oneLine(
      mask(bestEffort(() => readText(supervisorLog(tenure))) ?? '', findSecrets(process.env)),
      1000,
    );
    const detail = `Its supervisor died at birth${fullDisk}. Its stderr: ${stderr || '(empty)'}`;
    return { type: 'fail', failure: { cause: 'lost', detail }, at: task.created_at };
  }
  return holdForResume(UNSTARTED + fullDisk);
}
