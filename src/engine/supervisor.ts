import { loadMaxParallel } from '../config/load.js';
import { isFinished, isSettled, type Task } from '../model/task.js';
import { canApply } from '../model/transition.js';
import { Bell } from '../os/bell.js';
import { bestEffort } from '../os/files.js';
import { isWindows } from '../os/platform.js';
import { PULSE_MS } from '../os/pulse.js';
import { requireGroup } from '../store/groups.js';
import { clearRequest, readRequests } from '../store/inbox.js';
import { showLife, type Tenure } from '../store/owners.js';
import { groupFolder, taskFolder } from '../store/paths.js';
import { readTask } from '../store/tasks.js';
import { commit } from './commit.js';
import { unpack } from './given-env.js';
import { acceptHandOver } from './hand-over.js';
import { HELD_UNSTARTED } from './orphan.js';
import { recoverTask } from './recover.js';
import { blockerOf } from './session.js';
import { leaveQueues, reclaim, releaseSlots, requestSlots, spreadDelay } from './slots.js';
import { type RunContext, TaskRun } from './task-run.js';

const POLL_MS = 1000;

export interface SupervisorHooks {
  /** Cancels the group when it fires. */
  signal: AbortSignal;
  report(error: unknown): void;
}

/** The life of a supervisor process. It returns when its group has no work left, or is wanted by a `resume`. */
export async function supervise(tenure: Tenure, hooks: SupervisorHooks): Promise<void> {
  const givenEnv = unpack();
  const { tasks } = requireGroup(tenure.group);
  const role = await acceptHandOver(tenure);
  if (!role) return;
  const supervisor = new Supervisor({ tenure, givenEnv, mayStart: role === 'supervisor' }, hooks);
  for (const key of tasks) await supervisor.load(key).catch(hooks.report);
  showLife(tenure);
  const pulse = setInterval(() => showLife(tenure), PULSE_MS);
  await supervisor.run().finally(() => clearInterval(pulse));
}

class Supervisor {
  private readonly bell = new Bell();
  private readonly runs = new Map<string, TaskRun>();
  /** Tasks that wait for a slot, for the turn before theirs, or for a limit to reset. */
  private readonly queue = new Map<string, Task>();
  /** Held and finished tasks. */
  private readonly resting = new Map<string, Task>();
  private cap = 1;
  private hasWaited = false;
  private reclaimedAt = 0;

  constructor(
    private readonly context: RunContext,
    private readonly hooks: SupervisorHooks,
  ) {}

  async load(key: string): Promise<void> {
    const stored = readTask(key);
    const task = stored && !this.context.mayStart ? await recoverTask(stored) : stored;
    if (task) this.place(task);
  }

  private place(task: Task): void {
    if (task.state.phase === 'starting' || task.state.phase === 'running') this.begin(task);
    else if (isSettled(task.state)) this.resting.set(task.key, task);
    else if (this.context.mayStart) this.queue.set(task.key, task);
    else this.resting.set(task.key, commit(task, HELD_UNSTARTED));
  }

  async run(): Promise<void> {
    const { tenure } = this.context;
    this.hooks.signal.addEventListener('abort', this.bell.ring);
    this.bell.watch([groupFolder(tenure.group)]);
    for (;;) {
      const isWanted = this.answerRequests();
      if (!isWanted) await this.admit();
      if (isWanted ? this.mayLeave() : this.runs.size + this.queue.size === 0) break;
      await this.bell.sleep(isWanted ? 20 : POLL_MS);
    }
    leaveQueues(tenure);
  }

  /** Returns whether a `resume` wants the group. */
  private answerRequests(): boolean {
    const { group, epoch } = this.context.tenure;
    const requests = readRequests(group);
    const toCancel = this.hooks.signal.aborted
      ? [...this.queue.keys(), ...this.runs.keys()]
      : [...requests].flatMap((request) => /^request-cancel-(.+)/.exec(request)?.[1] ?? []);
    for (const key of toCancel) {
      try {
        this.cancel(key);
      } catch (error) {
        this.hooks.report(error);
      }
    }
    return requests.has(`request-hand-over-${epoch}`);
  }

  /** The request stays until the task is finished, so that it outlives a supervisor that is killed meanwhile. */
  private cancel(key: string): void {
    const run = this.runs.get(key);
    run?.cancel();
    if (run) return;
    let task = this.queue.get(key) ?? this.resting.get(key);
    if (this.queue.delete(key) && this.queue.size === 0) leaveQueues(this.context.tenure);
    if (task && canApply(task, 'cancel')) task = commit(task, { type: 'cancel', at: Date.now() });
    if (task) this.resting.set(key, task);
    // It may have had its agent's slot while it waited for the machine's.
    releaseSlots(key);
    if (task && isFinished(task.state)) clearRequest(task.group, `request-cancel-${key}`);
  }

  /** The next owner adopts running agents, except on Windows, where they would end with us. */
  private mayLeave(): boolean {
    return [...this.runs.values()].every(({ task }) => task.state.phase === 'running' && !isWindows);
  }

  private async admit(): Promise<void> {
    if (this.queue.size === 0) return;
    if (Math.abs(Date.now() - this.reclaimedAt) >= POLL_MS) {
      this.reclaimedAt = Date.now();
      this.cap = await loadMaxParallel().catch(() => this.cap);
      reclaim();
    }
    const busyAgents = new Set<string>();
    for (const task of this.queue.values()) {
      if (busyAgents.has(task.request.agent) || !(await this.isReady(task))) continue;
      const answer = requestSlots(this.context.tenure, task, this.cap);
      this.hasWaited ||= answer !== 'taken';
      if (answer === 'machine_busy') return;
      if (answer === 'agent_busy') busyAgents.add(task.request.agent);
      else this.start(task);
    }
  }

  private async isReady(task: Task): Promise<boolean> {
    if (task.state.phase === 'held' && task.state.held_for === 'limit_reset' && Date.now() < task.state.until)
      return false;
    const blocker = await blockerOf(task);
    if (blocker) this.bell.watch([groupFolder(task.group), taskFolder(blocker)]);
    return !blocker;
  }

  private start(task: Task): void {
    this.queue.delete(task.key);
    try {
      this.begin(commit(task, { type: 'admit' }));
    } catch (error) {
      this.hooks.report(error);
      releaseSlots(task.key);
    }
  }

  /** A task whose state cannot be written is left as it is on disk, where any reader can work out its fate. */
  private begin(task: Task): void {
    const run = new TaskRun(task, this.context);
    this.runs.set(task.key, run);
    void run
      .run(this.hasWaited ? 0 : spreadDelay(task.key))
      .finally(() => {
        bestEffort(() => releaseSlots(task.key));
        this.runs.delete(task.key);
      })
      .then(() => this.place(run.task))
      .catch(this.hooks.report)
      .finally(this.bell.ring);
  }
}
