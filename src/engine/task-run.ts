import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../model/error.js';
import { StepFailure } from '../model/failure.js';
import { demandOf } from '../model/lending.js';
import { isCommand } from '../model/step.js';
import { type Attempt, currentAttempt, nextRequest, type Running, type Step, type Task } from '../model/task.js';
import { type Change, transition } from '../model/transition.js';
import { Bell } from '../os/bell.js';
import { startAwakeClock } from '../os/clock.js';
import { bestEffort } from '../os/files.js';
import { killTree } from '../os/kill.js';
import type { Launched } from '../os/launch.js';
import { asStateError } from '../store/format.js';
import { currentTenure } from '../store/owners.js';
import { AttemptLog } from './attempt-log.js';
import { beginChanges } from './changes.js';
import { commit } from './commit.js';
import { conclude } from './conclude.js';
import { finishAttempt } from './finish.js';
import { HELD_UNSTARTED, traceOf } from './orphan.js';
import type { Borrowers, Owned, RunContext } from './run-context.js';
import { launchAttempt } from './start.js';
import { versionKeeper } from './versions.js';
import { keepVigil } from './vigil.js';

const RESTART_PAUSE_MS = 1000;

/** Takes one task that has a slot through its attempts, until it is finished or held. */
export class TaskRun implements Owned {
  private readonly bell = new Bell();
  /** Its process is running, and another supervisor could take over. */
  isWatching = false;
  private readonly cancelling = new AbortController();
  readonly cancellation: AbortSignal = this.cancelling.signal;
  private warning?: string;

  constructor(
    public task: Task,
    private readonly context: RunContext,
  ) {}

  cancel(): void {
    if (this.isCancelled) return;
    this.cancelling.abort();
    this.bell.ring();
  }

  private get isCancelled(): boolean {
    return this.cancellation.aborted;
  }

  async run(delayMs: number): Promise<void> {
    try {
      if (this.task.state.phase === 'running') await (this.task.loan ? this.lend() : this.follow(this.task.state));
      for (let pause = delayMs; this.task.state.phase === 'starting'; pause = restartPause(this.task)) {
        const launched = await (demandOf(this.task) ? this.lend() : this.start(pause));
        const { state } = this.task as Task;
        if (launched && state.phase === 'running') await this.follow(state, launched);
        this.context.headStarts.end(this);
      }
    } finally {
      this.context.headStarts.end(this);
      this.bell.close();
    }
  }

  apply(change: Change): undefined {
    this.task = commit(this.task, change);
  }

  /** Another supervisor can take a loan over at any point. */
  private async lend(): Promise<undefined> {
    const { borrowers, brakes, mayStart } = this.context;
    const before = this.task.attempts.length;
    const obstacle = this.task.loan ? undefined : mayStart ? await this.firstObstacle() : HELD_UNSTARTED;
    if (obstacle) return this.apply(obstacle);
    this.isWatching = true;
    await (borrowers as Borrowers).attempt(this, mayStart);
    this.isWatching = false;
    for (const attempt of this.task.attempts.slice(before)) brakes.note(attempt, this.task);
  }

  private obstacle(): Change | undefined {
    return this.isCancelled ? { type: 'cancel', at: Date.now() } : this.context.brakes.obstacleTo(this.task);
  }

  /** With the say of the hooks, if its agent or its reviewer has yet to start. */
  private async firstObstacle(): Promise<Change | undefined> {
    const task = { ...this.task, request: nextRequest(this.task) };
    const isNewToAgent = !task.attempts.slice(task.resumed_after).some(({ agent }) => agent === task.request.agent);
    const veto =
      isNewToAgent && !this.obstacle() ? await this.context.watcher?.veto(task, this.cancellation) : undefined;
    return this.obstacle() ?? veto;
  }

  private async start(pauseMs: number): Promise<Launched | undefined> {
    const { tenure, givenEnv, mayStart } = this.context;
    if (!mayStart) return this.apply(HELD_UNSTARTED);
    let launched: Awaited<ReturnType<typeof launchAttempt>> | undefined;
    try {
      const step = await this.prepare(pauseMs);
      if (typeof step === 'object') return this.apply(step);
      launched = await launchAttempt(this.task, step, givenEnv);
      // Only a damaged owner file can have cost us the group, but then the task must not run twice.
      if (currentTenure(tenure.group).epoch !== tenure.epoch) throw new Superseded();
      this.apply({ type: 'launch', tree: launched.tree, session: launched.session, step, at: Date.now() });
      launched.open();
      return launched;
    } catch (error) {
      launched?.abandon();
      if (error instanceof Superseded) throw error;
      const detail = `The agent could not be started: ${asStateError(error)?.detail ?? messageOf(error)}`;
      const failure = error instanceof StepFailure ? error.failure : ({ cause: 'exit', detail } as const);
      return this.apply({ type: 'fail', failure, at: Date.now() });
    }
  }

  /** Gets the workspace ready. Returns what is to run there, or the change that takes its place. */
  private async prepare(pauseMs: number): Promise<Step | undefined | Change> {
    const { task } = this;
    const early = await this.firstObstacle();
    if (early) return early;
    if (task.request.options.isolation === 'screen') await (await import('../launchers/screen.js')).openSession(task);
    const needsSetup = task.worktree
      ? await (await import('./worktree.js')).prepareWorktree(task, task.worktree)
      : task.request.options.setup &&
        !task.attempts.some(({ step, outcome }) => step === 'setup' && outcome.phase === 'completed');
    if (task.gate === 'publish' && (await import('./worktree.js')).isUnchecked(task)) return { type: 'recheck' };
    // A worker has set up its own folder, and nothing of the project's runs here.
    const step = (needsSetup || task.needs_setup) && !task.request.options.queue ? 'setup' : task.gate;
    if (!isCommand(step)) {
      await this.context.headStarts.pass(nextRequest(task).agent, this);
      if (pauseMs > 0) await sleep(pauseMs);
    }
    this.warning = step || this.obstacle() ? undefined : await beginChanges(task);
    return this.obstacle() ?? step;
  }

  /** Without `launched`, the agent was started by an earlier supervisor. */
  private async follow(running: Running, launched?: Launched): Promise<void> {
    const clock = startAwakeClock();
    const onEvent = launched && !running.step ? versionKeeper(this.task) : undefined;
    const log = await AttemptLog.open(this.task, currentAttempt(this.task), {
      clock,
      givenEnv: this.context.givenEnv,
      onEvent,
    });
    const ranBefore = Math.max(0, Date.now() - running.started_at);
    let shim: { exitCode?: number } | undefined;
    void launched?.exited.then((exitCode) => {
      shim = { exitCode };
      this.bell.ring();
    });
    // The shim's own status stands in for its file on a full disk.
    const hasEnded = (): boolean =>
      (!launched || !!shim) && (shim?.exitCode !== undefined || !!traceOf(this.task, running));

    const stopRelay =
      this.task.request.options.isolation === 'home'
        ? (await import('./isolation.js')).relayLogin(this.task, running.step)
        : undefined;
    this.isWatching = true;
    const { bell, cancellation } = this;
    const onAnswered = (): void => this.context.headStarts.end(this);
    const vigil = { log, bell, cancellation, clock, ranBefore, hasEnded, onAnswered };
    const stop = await keepVigil(this.task, running, vigil).finally(stopRelay);
    this.isWatching = false;
    if (stop) {
      const change = { type: 'stop', stop } as const;
      // On a full disk the agent must be stopped all the same.
      this.task = bestEffort(() => commit(this.task, change)) ?? transition(this.task, change);
      await (launched?.kill() ?? killTree(running.tree));
    }
    const trace = traceOf(this.task, running, { watched: true });
    if (trace?.neverStarted && !stop) return this.apply(HELD_UNSTARTED);
    const exitCode = trace?.exitCode ?? shim?.exitCode;
    const end = { exitCode, at: Date.now(), watched: true, durationMs: ranBefore + clock(), warning: this.warning };
    const conclusion = await conclude(this.task, { ...running, stop }, log, end);
    this.task = await finishAttempt(this.task, conclusion, shim !== undefined);
    this.context.brakes.note(this.task.attempts.at(-1) as Attempt, this.task);
  }
}

/** Random, so that the starts that clashed do not clash again. */
function restartPause({ attempts }: Task): number {
  const outcome = attempts.at(-1)?.outcome;
  return outcome?.phase === 'failed' && outcome.failure.transient ? RESTART_PAUSE_MS * (0.5 + Math.random()) : 0;
}

class Superseded extends Error {
  override message = 'Another process has taken this group over';
}
