import type { WorkerName } from '../model/lending.js';
import { Bell } from '../os/bell.js';
import { monotonicNow } from '../os/clock.js';
import { bestEffort, readRange } from '../os/files.js';
import { extend, isRedisFull, redisFull, upload } from '../queue/blobs.js';
import type { Link } from '../queue/link.js';
import { CHANNELS, type Job, KEEP_MS, type Progress, STREAMS } from '../queue/protocol.js';

const POLL_MS = 1000;
/** What other jobs have in Redis may be about to go. */
const TRIES_WHEN_FULL = 5;

/** Keeps Redis equal to a job's progress, until the submitter has no more use for it. */
export class Outbox {
  readonly progress: Progress;
  /** By run and stream: the files that hold the masked output. */
  readonly logs: string[][] = [];
  pack?: Buffer;
  folder?: string;
  readonly bell = new Bell();
  /** Fires when the submitter cancels the job, or has given it up. */
  readonly stopping = new AbortController();
  /** What Redis was last given, and over which connection. */
  private sent = { epoch: -1, text: '', lengths: new Map<string, number>() };
  private readonly waiters: (() => void)[] = [];
  private isClosed = false;
  private refusals = 0;

  constructor(
    private readonly link: Link,
    private readonly job: Job,
    worker: WorkerName,
  ) {
    this.progress = { worker, runs: [] };
  }

  /** Resolves once Redis has the progress as it is now, or nobody wants it. */
  flush(): Promise<void> {
    this.bell.ring();
    return this.isClosed ? Promise.resolve() : new Promise((resolve) => this.waiters.push(resolve));
  }

  /** Returns when the submitter is done with the job. */
  async keepSending(): Promise<void> {
    const { link, job } = this;
    for (const end = monotonicNow() + KEEP_MS; monotonicNow() < end || !this.isOver; await this.bell.sleep(POLL_MS)) {
      const waiters = this.waiters.splice(0);
      try {
        const [word, isThere] = await Promise.all([
          link.redis.get(link.key('stop', job.id)),
          link.redis.pexpire(this.key('progress'), KEEP_MS),
        ]);
        if (word) this.stopping.abort();
        if (word !== 'done') await this.send(isThere === 1);
        for (const resolve of waiters) resolve();
        if (word === 'done') break;
      } catch (error) {
        this.sent.epoch = -1;
        this.waiters.push(...waiters);
        if (isRedisFull(error)) this.dropBulk();
      }
    }
    this.isClosed = true;
    for (const resolve of this.waiters) resolve();
    await link.redis.unlink(this.key('progress'), this.key('pack'), ...this.logKeys).catch(() => {});
  }

  private get isOver(): boolean {
    return this.progress.failure !== undefined || this.progress.tree !== undefined;
  }

  private get logKeys(): string[] {
    return this.logs.flatMap((_, run) => STREAMS.map((stream) => this.key('log', run, stream)));
  }

  private key(kind: string, ...rest: (string | number)[]): string {
    return this.link.key(kind, this.job.id, this.progress.worker.life, ...rest);
  }

  /** An outcome matters more than a log, so where Redis is full the logs go first. */
  private dropBulk(): void {
    if (this.pack && ++this.refusals >= TRIES_WHEN_FULL) {
      const failure = redisFull(
        `its change of ${Math.ceil(this.pack.length / 1e6)} MB, which is in ${this.folder} there`,
      );
      Object.assign(this.progress, { failure, tree: undefined });
      Object.assign(this.progress.runs.at(-1) ?? {}, { ended: undefined });
      this.pack = undefined;
    }
    this.logs.fill([]);
    if (this.logs.length > 0) void this.link.redis.unlink(this.logKeys).catch(() => {});
  }

  /** The progress goes last, as it vouches for the rest. */
  private async send(isThere: boolean): Promise<void> {
    const { link, job, pack } = this;
    const runs = this.progress.runs.map((run, index) => ({
      ...run,
      bytes: this.logs[index]?.length ? [...run.bytes] : [],
    }));
    const text = JSON.stringify({ ...this.progress, runs });
    const isIntact = isThere && this.sent.epoch === link.epoch;
    if (isIntact && text === this.sent.text) return;
    const sent = { epoch: link.epoch, text, lengths: isIntact ? this.sent.lengths : new Map<string, number>() };
    if (!isIntact) await link.redis.set(link.key('claim', job.id), this.progress.worker.life, 'PX', KEEP_MS, 'NX');
    for (const [run, { bytes }] of runs.entries()) {
      for (const [index, size] of bytes.entries()) {
        const [key, file] = [this.key('log', run, STREAMS[index] as string), this.logs[run]?.[index] as string];
        const read = (offset: number, length: number): Buffer =>
          bestEffort(() => readRange(file, offset, length)) ?? Buffer.alloc(length, '\n');
        if (size > (sent.lengths.get(key) ?? 0))
          await extend(link, key, sent.lengths.get(key) ?? 0, size, read, KEEP_MS);
        sent.lengths.set(key, size);
      }
    }
    if (pack && !(await link.redis.exists(this.key('pack'))))
      await upload(link, `pack:${job.id}:${this.progress.worker.life}`, pack, KEEP_MS);
    await Promise.all([
      link.redis.set(this.key('progress'), text, 'PX', KEEP_MS),
      link.tell(CHANNELS.to(job.group), job.id),
    ]);
    this.sent = sent;
  }
}
