import type { ItemRef, Ledger, Run } from '../store/ledgers.js';
import type { Entry } from './entries.js';
import { roomOf } from './order.js';
import type { Runs } from './runs.js';

const [USUAL_PER_ROUND, MAX_WAITING] = [20, 100];

/** Decides which of an entry's items are due and have room, while it has that entry's claim. */
export class Clerk {
  private readonly ledger: Ledger;
  private placesKept = 0;

  constructor(
    private readonly entry: Entry,
    private readonly runs: Runs,
  ) {
    this.ledger = runs.ledger;
  }

  /** Whether nothing more happens before the next round, or a person acts. */
  get isAtRest(): boolean {
    return this.runs.busy === 0 && (this.ledger.due.length === 0 || this.runs.held.size + this.placesKept > 0);
  }

  /** Chooses the items of a round. One that is started by hand also tries all that are blocked. */
  async round(isByHand: boolean): Promise<void> {
    const { ledger, entry } = this;
    Object.assign(ledger, { round_at: Date.now(), is_by_hand: isByHand });
    await this.runs.reopenResumed();
    const paused = ledger.open.filter((run) => run.blocked || this.runs.held.has(run));
    for (const run of paused) entry.source.returnIfEdited?.(run);
    const waiting = await entry.source.waiting();
    for (const run of paused) if (!entry.source.isStillThere(run, waiting)) await this.runs.withdraw(run);
    const retries = this.own().filter(({ blocked }) => blocked && (isByHand || blocked.retry_at <= Date.now()));
    const open = new Set(ledger.open.map(({ ref }) => ref));
    const fresh = waiting.filter(({ ref }) => !open.has(ref));
    const due = [...retries.map(({ ref, title }) => ({ ref, title })), ...fresh];
    ledger.due = due.slice(0, entry.config.max_per_round ?? USUAL_PER_ROUND);
    ledger.waiting = fresh.slice(0, MAX_WAITING);
    this.runs.save();
  }

  /** Returns the errors, so that one run's does not keep the others waiting. */
  async followRuns(): Promise<unknown[]> {
    const errors: unknown[] = [];
    for (const run of this.own()) await this.runs.advance(run).catch((error) => errors.push(error));
    return errors;
  }

  /** All that a former entry does. Says whether it is at rest. */
  async windDown(): Promise<boolean> {
    const errors = await this.followRuns();
    if (errors.length > 0) throw errors[0];
    return this.runs.busy === 0;
  }

  /** `placesKept` are taken by runs in another ledger. */
  async startDue(isHeldBack: (item: ItemRef) => boolean, placesKept: number): Promise<void> {
    const { ledger } = this;
    this.placesKept = placesKept;
    const room = ledger.due.length > 0 ? (await roomOf(this.entry)) - placesKept : 0;
    for (let item = ledger.due[0]; item && this.runs.busy + this.runs.held.size < room; item = ledger.due[0]) {
      ledger.due.shift();
      if (!isHeldBack(item)) await this.runs.begin(item);
    }
  }

  /** Another project's tasks have their names there. An entry with a `cwd` is the same in each, and keys work anywhere. */
  private own(): Run[] {
    return this.ledger.open.filter(({ root, key }) => root === this.entry.root || (key && this.entry.config.cwd));
  }
}
