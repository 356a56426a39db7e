import { once } from 'node:events';
import { appendFileSync, readFileSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../model/error.js';
import { type Failure, StepFailure } from '../../model/failure.js';
import { type Demand, ELSEWHERE, type Loan, type WorkerName } from '../../model/lending.js';
import { currentAttempt, nextRequest, type Outcome, type Running, type Task } from '../../model/task.js';
import { oneLine } from '../../model/text.js';
import { holdForResume } from '../../model/transition.js';
import type { Worktree } from '../../model/worktree.js';
import { Bell } from '../../os/bell.js';
import { monotonicNow } from '../../os/clock.js';
import { makeFolder, PRIVATE_FILE, removeTree, writeAtomic } from '../../os/files.js';
import { download, isRedisFull, pieceOf, redisFull } from '../../queue/blobs.js';
import { type Progress, type Run, STREAMS, WITHDRAWN } from '../../queue/protocol.js';
import { stop, withdraw } from '../../queue/revoke.js';
import { fitting } from '../../queue/roster.js';
import { serialize } from '../../store/format.js';
import { attemptFile, attemptFolder } from '../../store/paths.js';
import { saveAnswer } from '../../store/tasks.js';
import { Objects } from '../../workspace/objects.js';
import { isObjectId } from '../../workspace/packs.js';
import type { Owned } from '../run-context.js';
import { type Desk, OUTAGE_MS, POLL_MS } from './desk.js';
import { type Order, orderFor } from './order.js';
import { attemptOf, type Change, withChange } from './receive.js';

/** A worker has this long to send what there was of an attempt that is cancelled. */
const CANCEL_MS = 12_000;
/** Redis can be emptied without a restart. */
const OFFER_AGAIN_MS = 5000;

const UNTOLD = 'Its worker is told to stop once Redis is back, and nothing of what it has done lands';

/**
 * One job, from its offer to its outcome. It goes only by what is on disk and in Redis, so the next supervisor goes on
 * where this one was killed. Only one worker's word is ever taken, so only one outcome lands.
 */
export class LoanRun {
  private readonly bell = new Bell();
  /** Left out for a job that an earlier supervisor has offered. */
  private offered?: { epoch: number; at: number } | 'not yet';
  private isAbandoned = false;

  constructor(
    private readonly owned: Owned,
    private readonly desk: Desk,
    private readonly demand: Demand,
    private readonly mayStart: boolean,
  ) {}

  private get task(): Task {
    return this.owned.task;
  }

  async run(): Promise<void> {
    const over = new AbortController();
    const { cancellation } = this.owned;
    cancellation.addEventListener('abort', this.bell.ring, { signal: over.signal });
    const outOfPatience = async (): Promise<void> => {
      if (!cancellation.aborted) await once(cancellation, 'abort', over);
      const isOut = this.task.loan !== undefined && this.offered !== 'not yet';
      // While Redis is down, each command waits, and `follow` with it.
      if (isOut || !this.desk.link.trouble)
        await Promise.race([this.workersTurn(over.signal), sleep(OUTAGE_MS, undefined, over)]);
      await this.giveUp({ phase: 'cancelled' });
      this.isAbandoned = true;
    };
    try {
      await Promise.race([this.follow(), outOfPatience()]);
    } catch (error) {
      const detail = `It could not go through the queue: ${oneLine(messageOf(error), 600)}`;
      await this.giveUp({
        phase: 'failed',
        failure:
          error instanceof StepFailure
            ? error.failure
            : isRedisFull(error)
              ? redisFull("the project's files")
              : { cause: 'setup', detail },
      });
    } finally {
      over.abort();
    }
  }

  /** The time that a worker has to answer a cancel. An outage does not count, or its edits would be lost to that. */
  private async workersTurn(signal: AbortSignal): Promise<void> {
    const { link } = this.desk;
    do {
      await sleep(CANCEL_MS, undefined, { signal });
      await link.redis.ping().catch(() => {});
    } while (link.upForMs < CANCEL_MS);
  }

  private async follow(): Promise<void> {
    await this.desk.ready;
    const order = this.task.loan ? readOrder(this.task) : await this.lend();
    const { id } = order.job;
    this.desk.bells.set(id, this.bell);
    try {
      while (this.isOpen(id)) {
        await this.step(order).catch((error) => {
          // Redis may be loading, or restarted in the middle of an upload.
          if (error?.name !== 'ReplyError' || /^NOPERM/.test(error.message) || isRedisFull(error)) throw error;
        });
        if (this.isOpen(id)) await this.bell.sleep(POLL_MS);
      }
    } finally {
      this.desk.bells.delete(id);
    }
    if (this.task.state.phase !== 'held') this.release(order);
  }

  private isOpen(id: string): boolean {
    return !this.isAbandoned && this.task.loan?.id === id && ['starting', 'running'].includes(this.task.state.phase);
  }

  private async lend(): Promise<Order> {
    const { task } = this;
    const order = await orderFor(task, this.demand, this.desk.workers);
    const folder = attemptFolder(task.key, currentAttempt(task));
    removeTree(folder);
    makeFolder(folder);
    writeAtomic(attemptFile(task.key, currentAttempt(task), 'order'), serialize(order), { flush: true });
    this.owned.apply({ type: 'lend', loan: { id: order.job.id, after: task.attempts.length, work: order.work } });
    this.offered = 'not yet';
    return order;
  }

  private async step(order: Order): Promise<void> {
    const [{ link }, { id }] = [this.desk, order.job];
    const isCancelled = this.owned.cancellation.aborted;
    if (isCancelled) await stop(link, id, 'cancel');
    // Before the progress is read, as a worker that drains writes its last and then leaves.
    const [lives, isSure] = [this.desk.workers.map(({ life }) => life), this.desk.isSure];
    const life = this.task.loan?.worker?.life ?? (await link.redis.get(link.key('claim', id)));
    if (!life) return this.keepOffering(order);
    if (life === WITHDRAWN)
      return this.owned.apply(isCancelled ? { type: 'cancel', at: Date.now() } : { type: 'lend' });
    const progress = JSON.parse((await link.redis.get(link.key('progress', id, life))) ?? 'null') as Progress | null;
    if (progress && this.isOpen(id)) await this.absorb(order, progress);
    const isGone = isSure && !lives.includes(life) && !(await link.redis.exists(link.key('worker', life)));
    if (!isGone || !this.isOpen(id) || !this.desk.hasRegrouped) return;
    const detail = `The worker ${progress?.worker.name ?? this.task.loan?.worker?.name ?? life} was killed or cut off`;
    await this.giveUp(
      isCancelled ? { phase: 'cancelled' } : { phase: 'failed', failure: { cause: 'lost', detail, transient: true } },
    );
  }

  private async keepOffering({ job, line, pinned }: Order): Promise<void> {
    const { desk, offered } = this;
    if (!this.mayStart) return this.owned.apply(holdForResume('Its supervisor ended before a worker had taken it'));
    if (pinned && !fitting(desk.workers, this.demand).some(({ life }) => life === pinned))
      return withdraw(desk.link, job.id).then(this.bell.ring);
    const isStale =
      typeof offered !== 'object' || offered.epoch !== desk.link.epoch || monotonicNow() - offered.at > OFFER_AGAIN_MS;
    // Until Redis has regrouped, a worker may have it and be about to say so again.
    if (offered !== 'not yet' && !(isStale && desk.hasRegrouped)) return;
    this.offered = { epoch: desk.link.epoch, at: monotonicNow() };
    await desk.offer(line, job);
  }

  private async absorb(order: Order, { worker, haves, runs, tree, failure }: Progress): Promise<void> {
    const [{ link }, { job }] = [this.desk, order];
    if (haves) await this.desk.supply(await Objects.of((this.task.worktree as Worktree).common_dir), job, haves);
    for (
      let index = this.task.attempts.length - (this.task.loan as Loan).after;
      runs[index] && this.isOpen(job.id);
      index++
    ) {
      const run = runs[index] as Run;
      if (this.task.state.phase === 'starting') this.launch(run, worker);
      const hasLogs = await this.copyLogs(link.key('log', job.id, worker.life, index), run);
      const hasChange = !run.is_setup && isObjectId(tree) && tree !== job.trees.work;
      const pack =
        hasLogs && run.ended && hasChange ? await download(link, `pack:${job.id}:${worker.life}`) : undefined;
      if (!hasLogs || (run.ended && hasChange && !pack)) return;
      if (!run.ended) break;
      await this.end(run.ended, pack && { tree: tree as string, pack }, run.is_setup ? undefined : order.warning);
    }
    if (!failure || !this.isOpen(job.id)) return;
    const isCancelled = this.owned.cancellation.aborted;
    await this.giveUp(
      isCancelled
        ? { phase: 'cancelled' }
        : { phase: 'failed', failure: { ...failure, detail: `On ${worker.name}: ${failure.detail}` } },
    );
  }

  private launch(
    { is_setup, cli, custom }: Pick<Run, 'is_setup' | 'cli' | 'custom'>,
    worker: WorkerName | undefined,
  ): void {
    const step = is_setup ? 'setup' : this.task.gate;
    this.owned.apply({ type: 'launch', tree: ELSEWHERE, step, at: Date.now(), on: { worker, cli, custom } });
  }

  /** Says whether all that the worker has counted is here. */
  private async copyLogs(key: string, { bytes }: Run): Promise<boolean> {
    const { task } = this;
    makeFolder(attemptFolder(task.key, currentAttempt(task)));
    for (const [index, stream] of STREAMS.entries()) {
      const [file, end] = [attemptFile(task.key, currentAttempt(task), stream), bytes[index] ?? 0];
      for (let size = statSync(file, { throwIfNoEntry: false })?.size ?? 0; size < end;) {
        const piece = await pieceOf(this.desk.link, `${key}:${stream}`, size, end);
        if (piece.length === 0) return false;
        appendFileSync(file, piece, { mode: PRIVATE_FILE });
        size += piece.length;
      }
    }
    return true;
  }

  private async end(ended: Required<Run>['ended'], change?: Change, warning?: string): Promise<void> {
    const { task } = this;
    const attempt = await withChange(task, await attemptOf(task, ended, warning), change);
    if (this.task !== task) return;
    saveAnswer(task.key, currentAttempt(task), ended.answer);
    this.owned.apply({ type: 'end', attempt, at: attempt.ended_at });
  }

  /** Ends it without the worker's word. Whatever that has done since the job began is dropped. */
  private async giveUp(outcome: Exclude<Outcome, { phase: 'completed' }>): Promise<void> {
    const { loan, state } = this.task;
    if (state.phase !== 'starting' && state.phase !== 'running') return;
    if (loan) this.desk.dismiss(loan.id);
    const failure: Failure | undefined = outcome.phase === 'failed' ? outcome.failure : undefined;
    // Only an attempt can be followed by another.
    if (state.phase === 'starting' && !failure?.transient)
      return this.owned.apply(failure ? { type: 'fail', failure, at: Date.now() } : { type: 'cancel', at: Date.now() });
    if (state.phase === 'starting') this.launch(nextRequest(this.task), loan?.worker);
    const duration_ms = Math.max(0, Date.now() - (this.task.state as Running).started_at);
    await this.end({ outcome, duration_ms, answered: false, answer: '' }, undefined, this.desk.link.trouble && UNTOLD);
  }

  private release({ job: { id }, line }: Order): void {
    void Promise.all([stop(this.desk.link, id, 'done'), this.desk.takeBack(line, id)]).catch(() => {});
  }
}

function readOrder({ key, loan }: Task): Order {
  return JSON.parse(readFileSync(attemptFile(key, (loan as Loan).after + 1, 'order'), 'utf8'));
}
