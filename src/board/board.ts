import { setTimeout as sleep } from 'node:timers/promises';
import { refusalOf } from '../api/refusal.js';
import { loadSetup } from '../config/load.js';
import { messageOf, SubagentError } from '../model/error.js';
import { isWithin } from '../model/path.js';
import { RateLimited } from '../remote/api.js';
import { type ItemRef, type Ledger, readLedger } from '../store/ledgers.js';
import { withClaim } from '../store/locks.js';
import { Clerk } from './clerk.js';
import { type Entry, entriesOf } from './entries.js';
import { FolderSource } from './folder.js';
import { FormerEntries, handOverMoved, sign } from './former.js';
import { GitHubSource } from './github.js';
import { type OnRest, Runs } from './runs.js';

export const TICK_MS = 100;
const AFTER_ERROR_MS = 15_000;

type Round = 'by hand' | 'if due' | 'none';

/** Keeps the entries of a project's config going. Any number of boards may do so at once. */
export class Board {
  private readonly seenAt = new Map<string, number>();
  private readonly atWork = new Set<string>();
  private readonly pausedUntil = new Map<string, number>();
  readonly former: FormerEntries;

  constructor(readonly root: string) {
    this.former = new FormerEntries(root);
  }

  async entries(): Promise<Entry[]> {
    return entriesOf(await loadSetup(this.root), this.root);
  }

  /** Goes by the config as it is at each moment. While that is invalid it does nothing, and the API says why. */
  async keepGoing(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const entries = await this.entries().catch(() => undefined);
      if (entries) for (const entry of [...entries, ...this.former.beside(entries)]) this.attend(entry, entries);
      await sleep(entries?.length ? TICK_MS : 5 * TICK_MS);
    }
  }

  /** `undefined` if it has no schedule. A round that was missed is made up for, once. */
  nextRound(entry: Entry, { round_at } = readLedger(entry.source.id)): number | undefined {
    if (entry.config.paused) return undefined;
    // A last round in the future means that the clock was set back.
    if (round_at !== undefined && round_at <= Date.now()) return entry.after(round_at);
    // With no last round, `cron` waits for its next time and `every` starts at once.
    return entry.after(entry.config.cron ? this.seenAt.getOrInsert(entry.source.id, Date.now()) : 0);
  }

  /** Says whether the entry is at rest. `all` are the entries of the config. */
  turn(entry: Entry, all: Entry[], round: Round, onRest?: OnRest): Promise<boolean> {
    return withClaim('board', entry.source.id, async () => {
      const runs = new Runs(entry, onRest);
      const [clerk, { ledger }] = [new Clerk(entry, runs), runs];
      try {
        if (entry.isFormer) {
          await handOverMoved(entry, runs, all);
          return await clerk.windDown();
        }
        sign(ledger, entry);
        const former = this.former.beside(all);
        const isDue = round === 'by hand' || (round === 'if due' && this.isRoundDue(entry, ledger));
        // Outcomes first, so that what has just ended is in the memory and out of the way.
        const errors = await clerk.followRuns();
        if (isDue) await clerk.round(round === 'by hand');
        else if (entry.config.paused && !ledger.is_by_hand) ledger.due = [];
        await clerk.startDue((item) => isInOtherStage(item, entry, [...all, ...former]), placesKept(entry, former));
        if (errors.length > 0) throw errors[0];
        if (isDue) ledger.error = undefined;
        return clerk.isAtRest;
      } catch (thrown) {
        const error = asFolderError(thrown, entry) ?? thrown;
        ledger.error = refusalOf(error).toJSON();
        throw error;
      } finally {
        runs.save();
      }
    });
  }

  private isRoundDue(entry: Entry, ledger: Ledger): boolean {
    const next = this.nextRound(entry, ledger);
    return next !== undefined && next <= Date.now();
  }

  private attend(entry: Entry, all: Entry[]): void {
    const { id } = entry.source;
    if (this.atWork.has(id) || (this.pausedUntil.get(id) ?? 0) > Date.now()) return;
    const work = async (): Promise<void> => {
      const ledger = readLedger(id);
      const hasWork = ledger.open.length + ledger.due.length > 0 || this.isRoundDue(entry, ledger);
      if (hasWork) await this.turn(entry, all, 'if due');
    };
    this.atWork.add(id);
    void work()
      .catch((error) => this.pausedUntil.set(id, retryTimeAfter(error, entry)))
      .finally(() => this.atWork.delete(id));
  }
}

/** GitHub asks for no further request until a rate limit has ended. */
function retryTimeAfter(error: unknown, { config: { every = AFTER_ERROR_MS } }: Entry): number {
  return error instanceof RateLimited ? error.until : Date.now() + Math.min(AFTER_ERROR_MS, every);
}

function asFolderError(thrown: unknown, { name, source }: Entry): SubagentError | undefined {
  const { path } = thrown as NodeJS.ErrnoException;
  const folders = source instanceof FolderSource ? [source.folder, source.next] : [];
  if (!path || !folders.some((folder) => folder && isWithin(folder, path))) return undefined;
  const detail = `A folder of board.${name} cannot be used: ${messageOf(thrown)}`;
  return new SubagentError('invalid_config', detail, 'Make it a folder that you can write');
}

/** Items from the entry's earlier source count towards its cap, or two would write in one folder. */
function placesKept({ name }: Entry, former: Entry[]): number {
  const runs = former.filter((one) => one.name === name).flatMap(({ source }) => readLedger(source.id).open);
  return runs.filter(({ blocked }) => !blocked).length;
}

/** An issue has two labels for a moment, and for longer if a server is killed while it moves them. */
function isInOtherStage({ ref }: ItemRef, { source }: Entry, all: Entry[]): boolean {
  const repoOf = (one: unknown): string | undefined =>
    one instanceof GitHubSource ? one.repo.name.toLowerCase() : undefined;
  const stages = all.filter(
    (other) => other.source.id !== source.id && repoOf(source) && repoOf(other.source) === repoOf(source),
  );
  return stages.some((stage) => readLedger(stage.source.id).open.some((run) => run.ref === ref && !run.blocked));
}
