import { needOf } from '../model/lending.js';
import { readinessOf } from '../model/readiness.js';
import { isFinished, isSettled, type Task } from '../model/task.js';
import type { Change } from '../model/transition.js';
import { commit } from './commit.js';

/** A supervisor's view of its tasks: which may start, and what each one's fate means for those after it. */
export class Schedule {
  private readonly tasks = new Map<string, Task>();
  private readonly dependents = new Map<string, string[]>();
  /** Tasks that wait for a slot, for the turn before theirs, or for a limit to reset. Those under way go first. */
  private readonly queues = [new Map<string, Task>(), new Map<string, Task>()] as const;
  readonly awaitingApproval = new Set<string>();
  /** All that a queued task may ask for. */
  readonly needs = new Set<string>();

  constructor(private readonly report: (error: unknown) => void) {}

  get queueLength(): number {
    return this.queues[0].size + this.queues[1].size;
  }

  *queued(): Generator<Task> {
    for (const queue of this.queues) yield* queue.values();
  }

  all(): Task[] {
    return [...this.tasks.values()];
  }

  find(key: string): Task | undefined {
    return this.tasks.get(key);
  }

  /** Inputs must be added before the tasks that come after them, and senders before their messages. */
  add(task: Task): void {
    for (const input of task.after ?? []) this.dependents.getOrInsert(input, []).push(task.key);
    this.update(task);
  }

  /** A task whose change cannot be written leaves the queue. It stays as it is on disk, for `resume`. */
  change(task: Task, change: Change): Task | undefined {
    const changed = this.tryToCommit(task, change);
    if (changed) this.update(changed);
    return changed;
  }

  update(changed: Task): void {
    // A list and not recursion, as a chain may be thousands long.
    const due = [{ task: changed, isNews: true }];
    for (const { task, isNews } of due) {
      if (!isNews && this.tasks.get(task.key) !== task) continue;
      const next = this.place(task);
      if (next) due.push({ task: next, isNews: true });
      // That an input is queued or running changes nothing for the others, unless it was held.
      if (next || !isNews) continue;
      const sender = task.team?.from?.task;
      for (const key of sender ? [sender] : (this.dependents.get(task.key) ?? [])) {
        const dependent = this.tasks.get(key);
        if (dependent && (sender || isSettled(task.state) || dependent.state.phase === 'held'))
          due.push({ task: dependent, isNews: false });
      }
    }
  }

  /** Returns the task anew if its inputs have changed it. */
  private place(task: Task): Task | undefined {
    const { key, state } = task;
    this.tasks.set(key, task);
    this.forget(key);
    if (isFinished(state) || state.phase === 'starting' || state.phase === 'running') return undefined;
    const readiness = readinessOf(task, (input) => this.tasks.get(input), Date.now());
    if (typeof readiness === 'object') return this.tryToCommit(task, readiness);
    if (state.phase === 'held' && state.held_for === 'approval' && !state.behind) this.awaitingApproval.add(key);
    if (readiness === 'waits') return undefined;
    this.queues[task.attempts.length > task.resumed_after ? 0 : 1].set(key, task);
    this.needs.add(needOf(task));
    return undefined;
  }

  private tryToCommit(task: Task, change: Change): Task | undefined {
    try {
      const changed = commit(task, change);
      this.tasks.set(task.key, changed);
      return changed;
    } catch (error) {
      this.forget(task.key);
      this.report(error);
      return undefined;
    }
  }

  private forget(key: string): void {
    for (const collection of [...this.queues, this.awaitingApproval]) collection.delete(key);
  }
}
