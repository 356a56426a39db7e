import type { Patience } from '../engine/await-tasks.js';
import { report } from './report.js';
import { EXIT, isFinishedStatus, type Response, type SeveralReply, type TaskReply } from './response.js';
import type { Selection } from './select.js';

/** How a caller stays with work that it has started. `signal` ends the wait and leaves the work running. */
export interface Attendance extends Omit<Patience, 'timeoutMs'> {
  /** Cancels the work when it fires. */
  cancelSignal?: AbortSignal;
  /** The caller is an HTTP client, so this process's folder says nothing of where it is. */
  isElsewhere?: boolean;
  /** Called once the input is read and checked, just before anything is stored or waited for. */
  onWait?(wait: { ownsWork: boolean }): void;
}

/** The reply for work that has just been accepted: at once in the background, and else with its outcome. */
export async function accepted(
  selection: Selection,
  inBackground: boolean,
  maxChars: number | undefined,
  attendance: Attendance,
): Promise<Response<TaskReply | SeveralReply>> {
  if (!inBackground) {
    await (await import('./attend.js')).attend(selection.keys, attendance);
    return report(selection, { maxChars });
  }
  const { reply } = await report(selection, { maxChars, withoutAnswers: true });
  const pid = 'tasks' in reply ? reply.tasks.find((task) => task.pid)?.pid : reply.pid;
  const mode = isFinishedStatus(reply.status) ? undefined : 'background';
  const head = 'tasks' in reply ? { group_id: reply.group_id } : { task_id: reply.task_id };
  return { reply: Object.assign({ ...head, status: reply.status, pid, mode } as const, reply), exitCode: EXIT.done };
}
