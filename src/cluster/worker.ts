import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { planChain } from '../api/chain.js';
import { currentRoot } from '../api/select.js';
import { readVariables } from '../api/variables.js';
import { loadSetup, maxParallelOf } from '../config/load.js';
import { misuse } from '../model/error.js';
import { newKey } from '../model/id.js';
import type { WorkerName } from '../model/lending.js';
import { NO_WORK_OPTIONS } from '../model/options.js';
import { REDIS_URL } from '../model/variables.js';
import type { WorkerOptions } from '../model/verb-options.js';
import { VERSION } from '../model/version.js';
import { Bell } from '../os/bell.js';
import { keepHeapSmall } from '../os/heap.js';
import { Link } from '../queue/link.js';
import { CHANNELS, type Job } from '../queue/protocol.js';
import { announce, leave, type Presence } from '../queue/roster.js';
import { homeId } from '../store/home-id.js';
import type { Offer } from './borrow.js';
import { runErrand } from './errand.js';
import { Lines } from './lines.js';
import { Outbox } from './outbox.js';
import { clearFolder, removeOldSeats } from './seats.js';
import { stopAgentsAfterwards } from './supervision.js';

const [POLL_MS, USUAL_LEASE_MS, SWEEP_MS, LEAVE_MS] = [1000, 15_000, 6 * 3_600_000, 2000];
const [LEAST_KEPT_FOLDERS, REMEMBERED_JOBS] = [8, 10_000];

/** Takes jobs until the signal, and then finishes those that it has. */
export async function work(
  options: WorkerOptions,
  onReady: (presence: Presence & { queue: string }) => void,
  drain: AbortSignal,
): Promise<void> {
  const { queue, lost_after = USUAL_LEASE_MS } = options;
  if (!queue) throw misuse('worker needs a --queue', 'Add --queue NAME');
  if (lost_after < POLL_MS) throw misuse('--lost-after is less than a second', 'Correct --lost-after');
  const offer = await offerOf(options);
  keepHeapSmall();
  const link = new Link(queue);
  // With it, an agent could run commands on every other worker.
  delete process.env[REDIS_URL];
  const worker = new QueueWorker(
    link,
    { life: newKey(), home: homeId(), name: `${hostname()}-${process.pid}` },
    offer,
    drain,
  );
  try {
    await link.promptly(() => announce(link, worker.presence, lost_after, true));
    stopAgentsAfterwards();
    onReady({ queue, ...worker.presence });
    await worker.run(lost_after);
  } finally {
    await link.close();
  }
}

/** An agent that is not installed is refused now, and not at its first job. */
async function offerOf({ agent, access = 'edit', max_parallel }: WorkerOptions): Promise<Offer> {
  const root = currentRoot();
  const context = { setup: await loadSetup(root), root, variables: readVariables() };
  const agents = new Set<string>();
  for (const name of agent?.split(',') ?? [undefined]) {
    const given = { ...NO_WORK_OPTIONS, fallback: [], ...(access === 'read' && { access }) };
    const [{ request }] = await planChain(name, given, context);
    agents.add(name?.trim().toLowerCase() ?? request.agent);
  }
  return { root, agents: [...agents], access, max_parallel: max_parallel ?? maxParallelOf(context.setup) };
}

class QueueWorker {
  private readonly bell = new Bell();
  /** By job: those that are running, and those too whose outcome the submitter has yet to take. */
  private readonly running = new Map<string, Job>();
  private readonly outboxes = new Map<string, Outbox>();
  private readonly begun = new Set<string>();
  /** The seats that have a folder, the longest unused first. */
  private readonly seats = new Set<string>();

  constructor(
    private readonly link: Link,
    private readonly name: WorkerName,
    private readonly offer: Offer,
    private readonly drain: AbortSignal,
  ) {}

  get presence(): Presence {
    const { agents, access, max_parallel } = this.offer;
    return {
      ...this.name,
      agents,
      access,
      max_parallel,
      running: this.running.size,
      draining: this.drain.aborted || undefined,
      version: VERSION,
    };
  }

  async run(leaseMs: number): Promise<void> {
    const { link, drain, name } = this;
    const lines = new Lines(link, name.life, this.offer);
    const beat = (isNews: boolean): void => void announce(link, this.presence, leaseMs, isNews).catch(() => {});
    const wake = (message?: string): void => {
      this.outboxes.get(message ?? '')?.bell.ring();
      lines.mayHaveJob(message);
      this.bell.ring();
    };
    link.listen([CHANNELS.jobs], wake);
    link.redis.on('ready', () => beat(true));
    drain.addEventListener('abort', () => [beat(true), wake()]);
    const sweep = (): void => void removeOldSeats().catch(() => {});
    const timers = [
      setInterval(() => link.trouble ?? beat(false), Math.min(POLL_MS, leaseMs / 4)),
      setInterval(wake, POLL_MS),
      setInterval(sweep, SWEEP_MS),
    ];
    sweep();
    let isAsking = false;
    for (; !drain.aborted || this.running.size > 0 || (isAsking && !link.trouble); await this.bell.sleep(POLL_MS)) {
      if (drain.aborted || isAsking || !lines.mayHaveAny || this.running.size >= this.offer.max_parallel) continue;
      isAsking = true;
      // Not awaited, as it lasts for as long as Redis is down.
      void lines
        .next()
        .catch(() => undefined)
        .then((job) => {
          isAsking = false;
          if (job) this.begin(job);
          this.bell.ring();
        });
    }
    for (const timer of timers) clearInterval(timer);
    await Promise.race([Promise.all([leave(link, name.life), lines.close()]).catch(() => {}), sleep(LEAVE_MS)]);
    await this.clearFolders(0);
  }

  private begin(job: Job): void {
    // Redis may bring back, from a snapshot, one that has been here already.
    if (this.begun.has(job.id)) return;
    this.begun.add(job.id);
    if (this.begun.size > REMEMBERED_JOBS) this.begun.delete(this.begun.values().next().value as string);
    const outbox = new Outbox(this.link, job, this.name);
    this.running.set(job.id, job);
    this.outboxes.set(job.id, outbox);
    this.seats.delete(job.seat);
    void outbox.keepSending().finally(() => this.outboxes.delete(job.id));
    void runErrand(this.link, job, this.offer, outbox).finally(() => {
      this.running.delete(job.id);
      this.seats.add(job.seat);
      this.bell.ring();
      void this.clearFolders(Math.max(LEAST_KEPT_FOLDERS, 2 * this.offer.max_parallel));
    });
  }

  /** The latest stay, for the check or the retry that is likely to come. */
  private async clearFolders(kept: number): Promise<void> {
    for (const seat of this.seats) {
      if (this.seats.size <= kept) return;
      this.seats.delete(seat);
      await clearFolder(seat).catch(() => {});
    }
  }
}
