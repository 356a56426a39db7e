import type { Hook, HookEvent } from '../config/hook-shape.js';
import { loadSetup, otherRootOf, type Setup, type Source } from '../config/load.js';
import type { GivenEnv } from '../engine/given-env.js';
import type { Watcher } from '../engine/run-context.js';
import { secretForms } from '../model/secrets.js';
import type { Task } from '../model/task.js';
import { type Change, holdForResume } from '../model/transition.js';
import { noteHookFailure } from '../store/hook-failures.js';
import type { Delivery } from './deliver.js';

/** So many calls of one hook run at once. */
const LANES = 4;

interface Placed {
  hook: Hook;
  base: string;
}

function setupIfValid(root: string): Promise<Setup | undefined> {
  return loadSetup(root).catch(() => undefined);
}

/** Calls a supervisor's hooks, beside its work. Only `before` is waited for. */
export class Notifier implements Watcher {
  private readonly lanes = new Map<string, Promise<void>>();
  private readonly known = new Map<string, Source[]>();
  private readonly started = new Set<string>();
  private readonly guarded = new Set<string>();
  private arrivals: Promise<void> = Promise.resolve();

  constructor(
    private readonly givenEnv: GivenEnv,
    private readonly report: (error: unknown) => void,
  ) {}

  onChange(task: Task): void {
    const [event, at] = [this.eventFor(task), Date.now()];
    if (event) this.arrivals = this.arrivals.then(() => this.enqueue(event, task, at)).catch(this.report);
  }

  /** A hook that gives no answer must neither let the task through nor decide its outcome, so the task is held. */
  async veto(task: Task, cancel: AbortSignal): Promise<Change | undefined> {
    const hooks = await this.hooksFor('before', task);
    // Or a worker could lift the project's vetoes by touching its config.
    const { root } = task.request;
    const project = this.known.get(root)?.[1];
    if (project?.config.hooks?.some(({ on }) => on?.includes('before'))) this.guarded.add(root);
    if (!project && this.guarded.has(root))
      return holdForResume('The config with its `before` hook has changed, and needs a new `trust`');
    const other = otherRootOf(task.request);
    if (other && (await setupIfValid(other))?.untrusted?.hasLapsedVeto)
      return holdForResume(
        `The config with the \`before\` hook of ${other} has changed, and needs a new \`trust\` there`,
      );
    for (const placed of hooks) {
      const delivery = await this.call(placed, 'before', task, Date.now(), cancel);
      if (delivery.kind === 'broken') return holdForResume(`A \`before\` hook gave no answer. ${delivery.detail}`);
      if (delivery.kind !== 'refused') continue;
      const [detail, action] = [
        `A \`before\` hook refused it. ${delivery.detail}`,
        'If the hook would now allow it: {resume}',
      ];
      return { type: 'fail', failure: { cause: 'permission', detail, action }, at: Date.now() };
    }
    return undefined;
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
    for (const placed of await this.hooksFor(event, task)) {
      const lane = `${task.key.charCodeAt(0) % LANES}${JSON.stringify(placed)}`;
      const send = async (): Promise<void> => {
        // While it waited, a worker may have edited the project's script.
        const isCurrent = (await this.hooksFor(event, task)).some((now) => lane.endsWith(JSON.stringify(now)));
        const delivery = isCurrent ? await this.call(placed, event, task, at) : undefined;
        if (delivery && delivery.kind !== 'accepted')
          noteHookFailure(task.key, `The \`${event}\` hook failed. ${delivery.detail}`);
      };
      this.lanes.set(lane, (this.lanes.get(lane) ?? Promise.resolve()).then(send).catch(this.report));
    }
  }

  private async call(
    { hook, base }: Placed,
    event: HookEvent,
    task: Task,
    at: number,
    cancel?: AbortSignal,
  ): Promise<Delivery> {
    const [{ deliver }, { eventOf }] = await Promise.all([import('./deliver.js'), import('./event.js')]);
    const secrets = [process.env, ...Object.values(this.givenEnv)].flatMap(secretForms);
    return deliver(hook, base, await eventOf(event, task, secrets, at), cancel);
  }

  /** As the config is now. While the user's is half edited, its last good state counts. */
  private async hooksFor(event: HookEvent, { request }: Task): Promise<Placed[]> {
    const [{ root, agent }, other] = [request, otherRootOf(request)];
    const theirs = (other && (await setupIfValid(other))?.sources[1]) || [];
    const sources = (await setupIfValid(root))?.sources ?? this.known.get(root)?.slice(0, 1) ?? [];
    this.known.set(root, sources);
    return [sources, theirs]
      .flat()
      .flatMap(({ config, base }) => (config.hooks ?? []).map((hook) => ({ hook, base })))
      .filter(({ hook }) => hook.on?.includes(event) && (!hook.agent || hook.agent.includes(agent)));
  }
}
