import { loadMaxParallel } from '../config/load.js';
import { demandOf, needOf } from '../model/lending.js';
import { type Group, isFinished, nextRequest, type Task } from '../model/task.js';
import { takeTurns } from '../model/team.js';
import { bestEffort } from '../os/files.js';
import type { RunContext } from './run-context.js';
import type { Schedule } from './schedule.js';
import { blockerOf } from './session.js';
import { leaveQueues, passSlot, reclaim, releaseSlots, releaseSlotsOf, requestSlots } from './slots.js';

const RECLAIM_MS = 1000;

export interface Runner {
  runs: ReadonlyMap<string, { task: Task }>;
  begin(task: Task): void;
  /** Asks to be woken when that task of another group changes. */
  watch(key: string): void;
}

/** Gives a group's queued tasks their slots. */
export class Admission {
  /** Its first wave of starts is over. */
  hasWaited = false;
  private cap = 1;
  private reclaimedAt = 0;
  /** Tasks whose runs have ended since the last round, and whose slots the next tasks may have. */
  private readonly spares = new Set<string>();

  constructor(
    private readonly group: Group,
    private readonly schedule: Schedule,
    private readonly context: RunContext,
    private readonly runner: Runner,
  ) {}

  async admit(): Promise<void> {
    if (this.schedule.queueLength === 0) return;
    if (Math.abs(Date.now() - this.reclaimedAt) >= RECLAIM_MS) {
      this.reclaimedAt = Date.now();
      this.cap = await loadMaxParallel().catch(() => this.cap);
      reclaim();
    }
    const busyAgents = new Set<string>();
    for (const task of this.schedule.queued()) {
      if (this.runner.runs.size >= (this.group.max_parallel ?? Number.POSITIVE_INFINITY)) return this.waitForOwn();
      const need = needOf(task);
      if (busyAgents.has(need) || this.mustTakeTurns(task) || !this.isDue(task)) continue;
      const obstacle = task.loan ? undefined : this.context.brakes.obstacleTo(task);
      if (obstacle) {
        this.schedule.change(task, obstacle);
        this.dropOut(task.key);
      } else if (!(await this.isBlocked(task))) {
        const answer = this.requestPlace(task);
        this.hasWaited ||= answer !== 'taken';
        if (answer === 'taken') this.start(task);
        if (answer === 'agent_busy') busyAgents.add(need);
        if (answer === 'machine_busy' || busyAgents.size === this.schedule.needs.size) return;
      }
    }
  }

  private requestPlace(task: Task): ReturnType<typeof requestSlots> {
    const demand = demandOf(task);
    if (demand) {
      const underWay = [...this.runner.runs.values()].map((run) => run.task);
      return task.loan || this.context.borrowers?.hasRoom(demand, underWay) ? 'taken' : 'agent_busy';
    }
    // Only one of ours may have its agent's slot while it waits for the machine's, or each could wait for the other.
    if (nextRequest(task).agent_cap) this.releaseIdleSlots(task);
    const [spare] = this.spares;
    if (spare && passSlot(this.context.tenure, spare, task, this.cap)) {
      this.spares.delete(spare);
      return 'taken';
    }
    this.releaseSpares();
    return requestSlots(this.context.tenure, task, this.cap);
  }

  /** For a task whose run has ended. Passing its slot on takes one rename, and freeing and taking it six steps. */
  takeBack(admitted: Task, { key, state }: Task): void {
    if (isFinished(state) && !nextRequest(admitted).agent_cap && this.schedule.queueLength > 0) this.spares.add(key);
    else bestEffort(() => releaseSlots(key));
  }

  /** Call after each round. */
  releaseSpares(): void {
    for (const key of this.spares) bestEffort(() => releaseSlots(key));
    this.spares.clear();
  }

  /** At its own cap a group could not use a slot, and must not keep others from it. */
  private waitForOwn(): void {
    this.hasWaited = true;
    this.releaseIdleSlots();
    leaveQueues(this.context.tenure);
  }

  /** Those that its waiting tasks have: all, or those of the agent that `asker` needs. */
  private releaseIdleSlots(asker?: Task): void {
    const isInTheWay = (task: Task | undefined): boolean =>
      !asker || (task?.key !== asker.key && task !== undefined && nextRequest(task).agent === nextRequest(asker).agent);
    releaseSlotsOf(
      ({ group, task }) =>
        group === this.group.key && !this.runner.runs.has(task) && isInTheWay(this.schedule.find(task)),
    );
  }

  private mustTakeTurns(task: Task): boolean {
    return task.team !== undefined && this.runner.runs.values().some((run) => takeTurns(task, run.task));
  }

  private isDue(task: Task): boolean {
    if (task.state.phase !== 'held' || task.state.held_for !== 'limit_reset') return true;
    if (Date.now() < task.state.until) return false;
    const { agent } = nextRequest(task);
    if (this.context.brakes.release(agent)) this.context.headStarts.renew(agent);
    return true;
  }

  private async isBlocked(task: Task): Promise<boolean> {
    const blocker = await blockerOf(task);
    if (blocker) this.runner.watch(blocker);
    return blocker !== undefined;
  }

  private start(task: Task): void {
    const admitted = this.schedule.change(task, { type: 'admit' });
    if (admitted) this.runner.begin(admitted);
    else releaseSlots(task.key);
  }

  /** For a task that leaves the queue unstarted. It may have had its agent's slot while it waited for the machine's. */
  dropOut(key: string): void {
    bestEffort(() => releaseSlots(key));
    if (this.schedule.queueLength === 0) bestEffort(() => leaveQueues(this.context.tenure));
  }
}
