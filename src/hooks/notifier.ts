import type { HookEvent } from '../config/hook-shape.js';
import type { GivenEnv } from '../engine/given-env.js';
import type { Watcher } from '../engine/run-context.js';
import { secretForms } from '../model/secrets.js';
import type { Task } from '../model/task.js';
import type { Change } from '../model/transition.js';
import { noteHookFailure } from '../store/hook-failures.js';
import type { Delivery } from './deliver.js';
import { HooksInForce, type PlacedHook } from './in-force.js';
import { vetoOf } from './veto.js';

/** So many calls of one hook run at once. */
const LANES = 4;

/** Calls a supervisor's hooks, beside its work. Only `before` is waited for. */
export class Notifier implements Watcher {
  private readonly lanes = new Map<string, Promise<void>>();
  private readonly hooks = new HooksInForce();
  private readonly started = new Set<string>();
  private arrivals: Promise<void> = Promise.resolve();

  constructor(
    private readonly givenEnv: GivenEnv,
    private readonly report: (error: unknown) => void,
  ) {}

  onChange(task: Task): void {
    const [event, at] = [this.eventFor(task), Date.now()];
    if (event) this.arrivals = this.arrivals.then(() => this.enqueue(event, task, at)).catch(this.report);
  }

  async veto(task: Task, cancel: AbortSignal): Promise<Change | undefined> {
    const found = await this.hooks.find('before', task.request);
    return vetoOf(found, (placed) => this.call(placed, 'before', task, Date.now(), cancel));
  }

  async finish(beforeWait: () => void): Promise<void> {
    await this.arrivals;
    if (this.lanes.size > 0) beforeWait();
    await Promise.all(this.lanes.values());
  }

  private eventFor({ key, state, attempts, resumed_after }: Task): HookEvent | undefined {
    if (state.phase === 'completed' || state.phase === 'failed') return state.phase;
    // A cancel with no reason is the user's own, and no news. An approval that has expired has one.
    if (state.phase === 'cancelled') return state.detail ? 'failed' : undefined;
    if (state.phase === 'held') return 'behind' in state && state.behind ? undefined : 'held';
    if (state.phase !== 'running' || state.stop || attempts.length > resumed_after || this.started.has(key))
      return undefined;
    this.started.add(key);
    return 'started';
  }

  /** A task keeps to one lane, so that a hook gets its events in order. */
  private async enqueue(event: HookEvent, task: Task, at: number): Promise<void> {
    const inForce = async (): Promise<PlacedHook[]> => (await this.hooks.find(event, task.request)).hooks;
    for (const placed of await inForce()) {
      const lane = `${task.key.charCodeAt(0) % LANES}${JSON.stringify(placed)}`;
      const send = async (): Promise<void> => {
        // While it waited, a worker may have edited the project's script.
        const isCurrent = (await inForce()).some((now) => lane.endsWith(JSON.stringify(now)));
        const delivery = isCurrent ? await this.call(placed, event, task, at) : undefined;
        if (delivery && delivery.kind !== 'accepted')
          noteHookFailure(task.key, `The \`${event}\` hook failed. ${delivery.detail}`);
      };
      this.lanes.set(lane, (this.lanes.get(lane) ?? Promise.resolve()).then(send).catch(this.report));
    }
  }

  private async call(
    { hook, base }: PlacedHook,
    event: HookEvent,
    task: Task,
    at: number,
    cancel?: AbortSignal,
  ): Promise<Delivery> {
    const [{ deliver }, { eventOf }] = await Promise.all([import('./deliver.js'), import('./event.js')]);
    const secrets = [process.env, ...Object.values(this.givenEnv)].flatMap(secretForms);
    return deliver(hook, base, await eventOf(event, task, secrets, at), cancel);
  }
}
