import { setTimeout as sleep } from 'node:timers/promises';
import { adapterOf } from '../adapters/registry.js';
import { messageOf } from '../model/error.js';
import { currentAttempt, type Running, type Stop, type Task } from '../model/task.js';
import { type Change, transition } from '../model/transition.js';
import { reasonToStop } from '../model/watchdog.js';
import { Bell } from '../os/bell.js';
import { startAwakeClock } from '../os/clock.js';
import { bestEffort } from '../os/files.js';
import { killTree } from '../os/kill.js';
import type { Launched } from '../os/launch.js';
import { asStateError } from '../store/format.js';
import { currentTenure, type Tenure } from '../store/owners.js';
import { attemptFolder } from '../store/paths.js';
import { AttemptLog } from './attempt-log.js';
import { beginChanges } from './changes.js';
import { commit } from './commit.js';
import { conclude } from './conclude.js';
import { finishAttempt } from './finish.js';
import type { GivenEnv } from './given-env.js';
import { HELD_UNSTARTED, traceOf } from './orphan.js';
import { sessionFor } from './session.js';
import { launchAttempt } from './start.js';

const TICK_MS = 1000;
const ALERT_TICK_MS = 200;
const RESTART_PAUSE_MS = 1000;

const NO_SESSION = {
  cause: 'session',
  detail: 'The task that this one follows ended without a session of this agent',
  action: 'Resume that task if it failed, and send the message again',
} as const;

export interface RunContext {
  tenure: Tenure;
  givenEnv: GivenEnv;
  mayStart: boolean;
}

/** Takes one task that has a slot through its attempts, until it is finished or held. */
export class TaskRun {
  private readonly bell = new Bell();
  private isCancelled = false;
  private warning?: string;

  constructor(
    public task: Task,
    private readonly context: RunContext,
  ) {}

  cancel(): void {
    if (this.isCancelled) return;
    this.isCancelled = true;
    this.bell.ring();
  }

  async run(delayMs: number): Promise<void> {
    try {
      if (this.task.state.phase === 'running') await this.follow(this.task.state);
      for (let pause = delayMs; this.task.state.phase === 'starting'; pause = restartPause(this.task)) {
        if (pause > 0) await sleep(pause);
        const launched = await this.start();
        const { state } = this.task as Task;
        if (launched && state.phase === 'running') await this.follow(state, launched);
      }
    } finally {
      this.bell.close();
    }
  }

  private apply(change: Change): undefined {
    this.task = commit(this.task, change);
  }

  private async start(): Promise<Launched | undefined> {
    const { tenure, givenEnv, mayStart } = this.context;
    if (!mayStart) return this.apply(HELD_UNSTARTED);
    let launched: Launched | undefined;
    try {
      this.warning = await beginChanges(this.task);
      if (this.isCancelled) return this.apply({ type: 'cancel', at: Date.now() });
      const adapter = await adapterOf(this.task.request);
      const session = await sessionFor(this.task, adapter.needsSessionId === true);
      if (session === 'missing') return this.apply({ type: 'fail', failure: NO_SESSION, at: Date.now() });
      launched = await launchAttempt(this.task, adapter, session, givenEnv);
      // Only a damaged owner file can have cost us the group, but then the task must not run twice.
      if (currentTenure(tenure.group).epoch !== tenure.epoch) throw new Superseded();
      this.apply({ type: 'launch', tree: launched.tree, session, at: Date.now() });
      launched.open();
      return launched;
    } catch (error) {
      launched?.abandon();
      if (error instanceof Superseded) throw error;
      const detail = `The agent could not be started: ${asStateError(error)?.detail ?? messageOf(error)}`;
      return this.apply({ type: 'fail', failure: { cause: 'exit', detail }, at: Date.now() });
    }
  }

  /** Without `launched`, the agent was started by an earlier supervisor. */
  private async follow(running: Running, launched?: Launched): Promise<void> {
    const clock = startAwakeClock();
    const log = await AttemptLog.open(this.task, currentAttempt(this.task), { clock, givenEnv: this.context.givenEnv });
    const ranBefore = Math.max(0, Date.now() - running.started_at);
    let shim: { exitCode?: number } | undefined;
    void launched?.exited.then((exitCode) => {
      shim = { exitCode };
      this.bell.ring();
    });
    // The shim's own status stands in for its file on a full disk.
    const hasEnded = (): boolean =>
      (!launched || !!shim) && (shim?.exitCode !== undefined || !!traceOf(this.task, running));

    const stop = await this.watch(running, log, { clock, ranBefore, hasEnded });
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
  }

  /** Reads the log until the agent ends, or until there is a reason to stop it. */
  private async watch(running: Running, log: AttemptLog, timing: Timing): Promise<Stop | undefined> {
    const { clock, ranBefore, hasEnded } = timing;
    const { key, attempts, resumed_after, request } = this.task;
    const earlierMs = attempts.slice(resumed_after).reduce((sum, { duration_ms }) => sum + duration_ms, ranBefore);
    log.measure();
    let [size, lastOutputAt] = [log.size, Math.min(0, Math.max(log.modifiedAt, running.started_at) - Date.now())];
    this.bell.watch([attemptFolder(key, currentAttempt(this.task))]);
    while (!running.stop && !hasEnded()) {
      const caughtUp = log.readSome();
      if (!caughtUp) this.bell.ring();
      const now = clock();
      if (log.size !== size) [size, lastOutputAt] = [log.size, now];
      // A cancel that comes after the final event must not throw the answer away.
      if (this.isCancelled) return { phase: log.reading.final ? 'lingering' : 'cancelled' };
      const vitals = { now, runningMs: earlierMs + now, lastOutputAt, logBytes: size, caughtUp };
      const stop = reasonToStop(log.reading, vitals, request);
      if (stop) return stop;
      await this.bell.sleep(log.reading.final || log.reading.retries ? ALERT_TICK_MS : TICK_MS);
    }
    return running.stop;
  }
}

/** Random, so that the starts that clashed do not clash again. */
function restartPause({ attempts }: Task): number {
  const outcome = attempts.at(-1)?.outcome;
  return outcome?.phase === 'failed' && outcome.failure.transient ? RESTART_PAUSE_MS * (0.5 + Math.random()) : 0;
}

interface Timing {
  clock(): number;
  /** How long the agent had run when `clock` started. */
  ranBefore: number;
  hasEnded(): boolean;
}

class Superseded extends Error {
  override message = 'Another process has taken this group over';
}
