import { DEFAULT_MAX_PARALLEL, loadConfig } from '../config/load.js';
import { isFinished, type Task } from '../model/task.js';
import { canApply } from '../model/transition.js';
import { Bell } from '../os/bell.js';
import { bestEffort } from '../os/files.js';
import { isWindows } from '../os/platform.js';
import { requireGroup } from '../store/groups.js';
import { clearRequest, readRequests } from '../store/inbox.js';
import type { Tenure } from '../store/owners.js';
import { groupFolder, taskFolder } from '../store/paths.js';
import { readTask } from '../store/tasks.js';
import { commit } from './commit.js';
import { unpack } from './given-env.js';
import { acceptHandOver } from './hand-over.js';
import { recoverTask } from './recover.js';
import { blockerOf } from './session.js';
import { leaveQueue, reclaim, releaseSlots, requestSlot, spreadDelay } from './slots.js';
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
  await supervisor.run();
}

class Supervisor {
  private readonly bell = new Bell();
  private readonly runs = new Map<string, TaskRun>();
  private readonly queue = new Map<string, Task>();
  /** Held and finished tasks. */
  private readonly resting = new Map<string, Task>();
  private cap = DEFAULT_MAX_PARALLEL;
  private hasWaited = false;
  private reclaimedAt = 0;

  constructor(
    private readonly context: RunContext,
    private readonly hooks: SupervisorHooks,
  ) {}

  async load(key: string): Promise<void> {
    const stored = readTask(key);
    const task = stored && !this.context.mayStart ? await recoverTask(stored) : stored;
    if (!task) return;
    if (task.state.phase === 'queued') this.queue.set(key, task);
    else if (task.state.phase === 'starting' || task.state.phase === 'running') this.begin(task);
    else this.resting.set(key, task);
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
    leaveQueue(tenure);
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
    if (this.queue.delete(key) && this.queue.size === 0) leaveQueue(this.context.tenure);
    if (task && canApply(task, 'cancel')) task = commit(task, { type: 'cancel', at: Date.now() });
    if (task) this.resting.set(key, task);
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
      this.cap = await loadConfig().then(
        (config) => config.max_parallel ?? DEFAULT_MAX_PARALLEL,
        () => this.cap,
      );
      reclaim();
    }
    for (const task of this.queue.values()) {
      const blocker = await blockerOf(task);
      if (blocker) this.bell.watch([groupFolder(task.group), taskFolder(blocker)]);
      if (blocker) continue;
      if (!requestSlot(this.context.tenure, task.key, this.cap)) {
        this.hasWaited = true;
        return;
      }
      this.queue.delete(task.key);
      try {
        this.begin(commit(task, { type: 'admit' }));
      } catch (error) {
        this.hooks.report(error);
        releaseSlots(task.key);
      }
    }
  }

  /** A task whose state cannot be written is left as it is on disk, where any reader can work out its fate. */
  private begin(task: Task): void {
    const run = new TaskRun(task, this.context);
    this.runs.set(task.key, run);
    void run
      .run(this.hasWaited ? 0 : spreadDelay(task.key))
      .then(() => this.resting.set(task.key, run.task), this.hooks.report)
      .finally(() => {
        bestEffort(() => releaseSlots(task.key));
        this.runs.delete(task.key);
        this.bell.ring();
      });
  }
}
