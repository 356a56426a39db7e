import { type Group, isFinished, type Task } from '../model/task.js';
import { awaitedBy } from '../model/team.js';
import { canApply, expiryOf } from '../model/transition.js';
import { bestEffort } from '../os/files.js';
import { livenessOf } from '../os/identity.js';
import { clearRequest, readRequests } from '../store/inbox.js';
import type { Admission } from './admission.js';
import type { RunContext } from './run-context.js';
import type { Schedule } from './schedule.js';

/** Carries out what other commands have asked of a group's supervisor: cancels and approvals. */
export class Requests {
  constructor(
    private readonly group: Group,
    private readonly schedule: Schedule,
    private readonly context: RunContext,
    private readonly admission: Admission,
    private readonly runs: ReadonlyMap<string, { cancel(): void }>,
  ) {}

  /** Returns whether a `resume` wants the group. */
  answer(isTerminated: boolean): boolean {
    const { group, epoch } = this.context.tenure;
    const requests = readRequests(group);
    const asked = (verb: string): string[] =>
      [...requests].flatMap((request) =>
        request.startsWith(`request-${verb}-`) ? request.slice(`request-${verb}-`.length) : [],
      );
    const toCancel = new Set(asked('cancel'));
    const { attendant } = this.group;
    const isWhole = isTerminated || (attendant !== undefined && livenessOf(attendant) === 'dead');
    // From the end, or a task would be skipped for its cancelled input.
    for (const key of isWhole || toCancel.size > 0 ? this.group.tasks.toReversed() : [])
      if (isWhole || toCancel.has(key)) this.cancel(key);
    this.expireApprovals();
    for (const key of this.context.mayStart ? asked('approve') : []) this.approve(key);
    return requests.has(`request-hand-over-${epoch}`);
  }

  /** The request stays until the task is finished, so that it outlives a supervisor that is killed meanwhile. */
  private cancel(key: string): void {
    const run = this.runs.get(key);
    run?.cancel();
    if (run) return;
    let task = this.schedule.find(key);
    // Its messages end first, so that a team that is cancelled has nobody at work.
    for (const message of this.openMessages(task)) this.cancel(message.key);
    if (this.openMessages(task).length > 0) return;
    task = this.schedule.find(key);
    if (task && canApply(task, 'cancel')) {
      task = this.schedule.change(task, { type: 'cancel', at: Date.now() });
      this.admission.dropOut(key);
    }
    if (task && isFinished(task.state)) bestEffort(() => clearRequest(this.group.key, `request-cancel-${key}`));
  }

  private openMessages(sender: Task | undefined): Task[] {
    const messages = (sender ? awaitedBy(sender) : []).flatMap((key) => this.schedule.find(key) ?? []);
    return messages.filter(({ state }) => !isFinished(state));
  }

  private expireApprovals(): void {
    for (const key of this.schedule.awaitingApproval) {
      const task = this.schedule.find(key) as Task;
      const expiry = expiryOf(task, Date.now());
      if (expiry) this.schedule.change(task, expiry);
    }
  }

  private approve(key: string): void {
    const task = this.schedule.find(key);
    if (task?.needs_approval && canApply(task, 'approve')) this.schedule.change(task, { type: 'approve' });
    bestEffort(() => clearRequest(this.group.key, `request-approve-${key}`));
  }
}
