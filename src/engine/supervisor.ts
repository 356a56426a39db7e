import { existsSync } from 'node:fs';
import { type Group, isFinished, isSettled, type Task } from '../model/task.js';
import { awaitedBy, isMessage, treeOf } from '../model/team.js';
import { Bell } from '../os/bell.js';
import { allFlushed } from '../os/flush.js';
import { isWindows } from '../os/platform.js';
import { PULSE_MS } from '../os/pulse.js';
import { requireGroup } from '../store/groups.js';
import { releaseOwnership, showLife, type Tenure } from '../store/owners.js';
import { groupFolder, taskFolder } from '../store/paths.js';
import { readTask } from '../store/tasks.js';
import { Admission } from './admission.js';
import { Brakes } from './brakes.js';
import { commit, listeners } from './commit.js';
import type { GivenEnv } from './given-env.js';
import { acceptHandOver } from './hand-over.js';
import { HeadStarts } from './head-start.js';
import type { Lender } from './lend/lender.js';
import { HELD_UNSTARTED } from './orphan.js';
import { recoverTask } from './recover.js';
import { Requests } from './requests.js';
import type { RunContext, Watcher } from './run-context.js';
import { Schedule } from './schedule.js';
import { leaveQueues, spreadDelay } from './slots.js';
import { TaskRun } from './task-run.js';
import { findTask, goalsOf } from './team/conversation.js';
import { post } from './team/post.js';

const POLL_MS = 1000;
const LARGE_GROUP = 50;

export interface Host {
  /** Cancels the group when it fires. */
  signal: AbortSignal;
  report(error: unknown): void;
  /** Not asked of one that only recovers, as it has some other caller's environment. */
  newWatcher(givenEnv: GivenEnv): Watcher;
}

/** The life of a supervisor. It returns when its group has no work left, or is wanted by a `resume`. */
export async function supervise(tenure: Tenure, givenEnv: GivenEnv, host: Host): Promise<void> {
  const group = requireGroup(tenure.group);
  const role = await acceptHandOver(tenure);
  if (!role) return;
  if (group.tasks.length > LARGE_GROUP) (await import('../os/heap.js')).keepHeapSmall();
  const mayStart = role === 'supervisor';
  const watcher = mayStart ? host.newWatcher(givenEnv) : undefined;
  if (watcher) listeners.set(group.key, (task) => watcher.onChange(task));
  const context: RunContext = {
    tenure,
    givenEnv,
    mayStart,
    watcher,
    brakes: new Brakes(group, givenEnv),
    headStarts: new HeadStarts(),
  };
  const supervisor = new Supervisor(group, context, host);
  showLife(tenure);
  const pulse = setInterval(() => showLife(tenure), PULSE_MS);
  try {
    const all = await supervisor.run();
    const tasks = all.filter((task) => !isMessage(task));
    const isWhole = all.length === group.tasks.length && tasks.every(({ state }) => state.phase === 'completed');
    if (mayStart && isWhole && tasks[0]?.applies)
      await (await import('./apply/group.js')).applyGroup(group, tasks, givenEnv, host.signal);
  } finally {
    clearInterval(pulse);
    listeners.delete(group.key);
  }
  // So that neither a slow hook nor a Redis that is down keeps a `resume` waiting.
  const letGo = (): void => releaseOwnership(tenure);
  await Promise.all([watcher?.finish(letGo), context.borrowers?.close(letGo), allFlushed()]);
}

class Supervisor {
  private readonly bell = new Bell();
  private readonly runs = new Map<string, TaskRun>();
  private readonly schedule: Schedule;
  private readonly admission: Admission;
  private readonly requests: Requests;

  constructor(
    private readonly group: Group,
    private readonly context: RunContext,
    private readonly host: Host,
  ) {
    this.schedule = new Schedule(host.report);
    this.admission = new Admission(group, this.schedule, context, {
      runs: this.runs,
      begin: (task) => this.begin(task),
      watch: (key) => this.bell.watch([groupFolder(group.key), taskFolder(key)]),
    });
    this.requests = new Requests(group, this.schedule, context, this.admission, this.runs);
  }

  /** Returns the tasks as it leaves them. */
  async run(): Promise<Task[]> {
    const { tenure } = this.context;
    for (const key of this.group.tasks) await this.load(key).catch(this.host.report);
    if (this.group.max_cost) this.addEarlierCosts();
    this.context.borrowers = await this.openLender();
    for (const task of this.schedule.all()) this.postFor(task);
    // Only now is it known what the group has cost.
    for (const task of this.schedule.all())
      if (task.state.phase === 'starting' || task.state.phase === 'running') this.begin(task);
    this.host.signal.addEventListener('abort', () => {
      for (const run of this.runs.values()) run.cancel();
      this.bell.ring();
    });
    this.bell.watch([groupFolder(tenure.group)]);
    for (;;) {
      const isWanted = this.requests.answer(this.host.signal.aborted);
      if (!isWanted && this.context.mayStart) await this.admission.admit();
      this.admission.releaseSpares();
      if (isWanted ? this.mayLeave() : !this.hasWork()) break;
      await this.bell.sleep(isWanted ? 20 : POLL_MS);
    }
    leaveQueues(tenure);
    this.bell.close();
    return this.schedule.all();
  }

  private async load(key: string): Promise<void> {
    const stored = readTask(key);
    const task = stored && !this.context.mayStart ? await recoverTask(stored) : stored;
    for (const attempt of task?.attempts ?? []) this.context.brakes.addCost(attempt);
    // Its submitter has held it, and calls no hooks.
    if (task?.state.phase === 'held' && this.context.tenure.epoch === 1) this.context.watcher?.onChange(task);
    if (task) this.schedule.add(task);
  }

  private async openLender(): Promise<Lender | undefined> {
    const isNeeded = this.schedule.all().some(({ request, state }) => request.options.queue && !isFinished(state));
    return isNeeded ? new (await import('./lend/lender.js')).Lender(this.group.key, this.bell.ring) : undefined;
  }

  /** A team's --max-cost is for its whole conversation. */
  private addEarlierCosts(): void {
    const [goal] = this.schedule.all();
    if (!goal?.team || !goal.follows) return;
    const earlier = [...goalsOf(goal)].filter(({ key }) => key !== goal.key).flatMap((one) => treeOf(one, findTask));
    for (const attempt of earlier.flatMap(({ attempts }) => attempts)) this.context.brakes.addCost(attempt);
  }

  /** It must not yield, or the sender could be admitted with no message to wait for. */
  private postFor(sender: Task): void {
    if (!this.context.mayStart || sender.state.phase !== 'queued' || awaitedBy(sender).length === 0) return;
    const failure = post(sender, this.group, this.schedule);
    if (failure) this.schedule.change(sender, { type: 'fail', failure, at: Date.now() });
  }

  /** It stays for an approval, so that the work runs with the environment of whoever asked for it. */
  private hasWork(): boolean {
    const { queueLength, awaitingApproval } = this.schedule;
    // No approval can come once the state folder has been deleted.
    const awaitsApproval = awaitingApproval.size > 0 && existsSync(groupFolder(this.group.key));
    return this.runs.size > 0 || (this.context.mayStart && (queueLength > 0 || awaitsApproval));
  }

  /** The next owner adopts running agents, except on Windows, where they would end with us. */
  private mayLeave(): boolean {
    return this.runs.values().every((run) => run.isWatching && !isWindows);
  }

  /** A task whose state cannot be written is left as it is on disk, where any reader can work out its fate. */
  private begin(task: Task): void {
    const run = new TaskRun(task, this.context);
    this.runs.set(task.key, run);
    void run
      .run(this.admission.hasWaited || task.request.custom ? 0 : spreadDelay(task.key))
      .finally(() => {
        this.admission.takeBack(task, run.task);
        this.runs.delete(task.key);
      })
      .then(() => {
        const task = isSettled(run.task.state) || this.context.mayStart ? run.task : commit(run.task, HELD_UNSTARTED);
        this.schedule.update(task);
        this.postFor(task);
      })
      .catch(this.host.report)
      .finally(this.bell.ring);
  }
}
