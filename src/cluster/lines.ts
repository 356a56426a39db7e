import { Worker } from 'bullmq';
import { ACCESS_LEVELS, isWider } from '../model/access.js';
import type { Link } from '../queue/link.js';
import { type Job, KEEP_MS, lineOf } from '../queue/protocol.js';
import type { Offer } from './borrow.js';

/** A job is locked only until it is claimed. If a worker dies in between, BullMQ puts it back. */
const LOCK_MS = 5000;

/** The queues that a worker takes jobs from. It asks them by hand, as they share one cap. */
export class Lines {
  /** Its own comes first: those jobs go on with work that it has begun. The others take turns. */
  private readonly lines: [name: string, worker: Worker<Job>][];
  private readonly empty = new Set<string>();

  constructor(
    private readonly link: Link,
    private readonly life: string,
    { agents, access }: Offer,
  ) {
    const levels = ACCESS_LEVELS.filter((level) => !isWider(level, access));
    const names = [life, ...agents.flatMap((agent) => levels.map((level) => lineOf({ agent, access: level })))];
    const options = {
      connection: link.redis,
      prefix: `${link.prefix}:line`,
      lockDuration: LOCK_MS,
      stalledInterval: LOCK_MS,
      skipVersionCheck: true,
    };
    this.lines = names.map((name) => [name, new Worker<Job>(name, null, options).on('error', () => {})]);
    for (const [, worker] of this.lines.slice(1)) void worker.startStalledCheckTimer().catch(() => {});
  }

  /** Without a name, any may have a job. */
  mayHaveJob(name?: string): void {
    if (name) this.empty.delete(name);
    else this.empty.clear();
  }

  get mayHaveAny(): boolean {
    return this.lines.some(([name]) => !this.empty.has(name));
  }

  /** A job that this worker has claimed. */
  async next(): Promise<Job | undefined> {
    const { link, life, lines } = this;
    for (const line of [...lines]) {
      const [name, worker] = line;
      while (!this.empty.has(name)) {
        // Before the question, so that news which comes meanwhile is not lost.
        this.empty.add(name);
        const job = await worker.getNextJob(life, { block: false });
        if (!job) continue;
        this.empty.delete(name);
        const key = link.key('claim', String(job.id));
        const [, claim] = await Promise.all([link.redis.set(key, life, 'PX', KEEP_MS, 'NX'), link.redis.get(key)]);
        void job.moveToCompleted(null, life, false).catch(() => {});
        if (claim !== life) continue;
        if (name !== life) lines.push(...lines.splice(lines.indexOf(line), 1));
        return { ...job.data, id: String(job.id) };
      }
    }
    return undefined;
  }

  /** Its own queue ends with it. */
  async close(): Promise<void> {
    const own = ['wait', 'active', 'id', 'meta', 'marker', 'events'].map((part) =>
      this.link.key('line', this.life, part),
    );
    await Promise.all([this.link.redis.unlink(own), ...this.lines.map(([, worker]) => worker.close(true))]);
  }
}
