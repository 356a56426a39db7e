import { setTimeout as sleep } from 'node:timers/promises';
import { Queue } from 'bullmq';
import { type Demand, keyOfDemand } from '../../model/lending.js';
import { Bell } from '../../os/bell.js';
import { upload } from '../../queue/blobs.js';
import { Link } from '../../queue/link.js';
import { CHANNELS, type Job, packName } from '../../queue/protocol.js';
import { stop } from '../../queue/revoke.js';
import { liveWorkers, type Presence, whyUnserved } from '../../queue/roster.js';
import type { QueueNotes } from '../../store/queue-notes.js';
import type { Objects } from '../../workspace/objects.js';
import { knownTrees, packOf } from '../../workspace/packs.js';

export const POLL_MS = 1000;
/** After Redis comes back, its workers need this long to say again who they are and what they have. */
const REGROUP_MS = 3000;
/** A supervisor waits this long for Redis, to stop a worker. */
export const OUTAGE_MS = 60 * 60_000;
const PACK_KEEP_MS = 10 * 60_000;

/** A supervisor's place at one queue. */
export class Desk {
  readonly link: Link;
  workers: Presence[] = [];
  /** Whether a worker that is missing from `workers` is really gone. */
  isSure = false;
  /** Resolves when `workers` has been read once. */
  readonly ready: Promise<void>;
  readonly demands = new Map<string, Demand>();
  /** By job. */
  readonly bells = new Map<string, Bell>();
  private readonly lines = new Map<string, Queue>();
  private readonly uploads = new Map<string, Promise<void>>();
  private readonly bell = new Bell();
  private readonly dismissals: Promise<void>[] = [];
  private isClosed = false;

  constructor(
    queue: string,
    group: string,
    private readonly onChange: () => void,
  ) {
    this.link = new Link(queue);
    this.link.listen([CHANNELS.to(group), CHANNELS.workers], (job) => (job ? this.bells.get(job) : this.bell)?.ring());
    this.link.redis.on('reconnecting', onChange);
    this.ready = this.look();
    void this.ready.then(() => this.keepLooking());
  }

  get notes(): QueueNotes {
    const notes = [...this.demands].map(([key, demand]) => [
      key,
      this.link.outage ?? (this.link.epoch > 0 && whyUnserved(this.workers, demand)),
    ]);
    return Object.fromEntries(notes.filter(([, note]) => note));
  }

  /** Redis has been up for long enough that what it lacks, nobody has. */
  get hasRegrouped(): boolean {
    return this.link.upForMs >= REGROUP_MS;
  }

  note(demand: Demand): void {
    if (this.demands.has(keyOfDemand(demand))) return;
    this.demands.set(keyOfDemand(demand), demand);
    this.bell.ring();
  }

  /** A job that is in the line already stays as it is. */
  async offer(line: string, job: Job): Promise<void> {
    const { redis: connection, prefix } = this.link;
    const queue =
      this.lines.get(line) ??
      new Queue(line, { connection, prefix: `${prefix}:line`, skipVersionCheck: true, skipMetasUpdate: true }).on(
        'error',
        () => {},
      );
    this.lines.set(line, queue);
    await queue.add('attempt', job, { jobId: job.id, removeOnComplete: true, removeOnFail: true });
    await this.link.tell(CHANNELS.jobs, line);
  }

  async takeBack(line: string, id: string): Promise<void> {
    await this.lines
      .get(line)
      ?.remove(id)
      .catch(() => {});
  }

  /** Workers that lack the same get the same pack, so a base is sent to Redis once. */
  async supply(objects: Objects, { trees: { start, work } }: Job, haves: string[]): Promise<void> {
    const name = packName([work, start], haves);
    const send = async (): Promise<void> => {
      if (await this.link.redis.pexpire(this.link.key(name), PACK_KEEP_MS)) return;
      await upload(
        this.link,
        name,
        await packOf(objects, [work, start], await knownTrees(objects, haves)),
        PACK_KEEP_MS,
      );
    };
    await this.uploads.getOrInsertComputed(name, () => send().finally(() => this.uploads.delete(name)));
  }

  /** Tells a job's worker to drop it. Where Redis is down, the supervisor stays to say so later. */
  dismiss(job: string): void {
    this.dismissals.push(stop(this.link, job, 'done').catch(() => {}));
  }

  async close(beforeWait: () => void): Promise<void> {
    this.isClosed = true;
    this.bell.ring();
    this.link.redis.off('reconnecting', this.onChange);
    if (this.dismissals.length > 0) beforeWait();
    await Promise.race([Promise.all(this.dismissals), sleep(OUTAGE_MS, undefined, { ref: false })]);
    await this.link.close();
  }

  private async keepLooking(): Promise<void> {
    while (!this.isClosed) {
      await this.bell.sleep(POLL_MS);
      await this.look();
    }
  }

  private async look(): Promise<void> {
    const { epoch } = this.link;
    const wasSure = this.hasRegrouped;
    const workers = await liveWorkers(this.link).catch(() => undefined);
    this.isSure = workers !== undefined && wasSure && epoch === this.link.epoch;
    // Just after a restart of Redis nobody is listed, and no session is given up for that.
    const returning =
      this.isSure || epoch <= 1 ? [] : this.workers.filter(({ life }) => !workers?.some((one) => one.life === life));
    this.workers = [...(workers ?? this.workers), ...(workers ? returning : [])];
    this.onChange();
  }
}
