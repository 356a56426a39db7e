import { setImmediate as breathe } from 'node:timers/promises';
import { isFinishedStatus } from '../api/response.js';
import { bestEffort } from '../os/files.js';
import { readGroup } from '../store/groups.js';
import { type Summary, summarise } from './summary.js';
import { Survey } from './survey.js';

/** The server answers nothing while it reads tasks, so it does that in slices. */
const SLICE_MS = 5;
/** Output after a silence this long is news, also where the activity reads the same. */
const QUIET_MS = 10_000;

export interface News {
  changed: Summary[];
  removed: string[];
}

/** All tasks of the machine, in memory. It only reads, and the state folder stays the one store. */
export class Catalog {
  private readonly summaries = new Map<string, Summary>();
  private readonly groupNames = new Map<string, string | undefined>();
  private readonly survey = new Survey();
  private sorted?: Summary[];
  private refreshing?: Promise<void>;

  constructor(
    private readonly project: string,
    private readonly tell: (news: News) => void,
  ) {}

  get isLoading(): boolean {
    return this.survey.backlog.length > 0;
  }

  /** Unfinished ones first, those that run ahead of those that wait; then the newest. */
  get all(): Summary[] {
    const rank = ({ row: { status } }: Summary): number =>
      isFinishedStatus(status) ? 3 : ['running', 'held', 'queued'].indexOf(status);
    this.sorted ??= [...this.summaries.values()].sort((a, b) => rank(a) - rank(b) || b.created_at - a.created_at);
    return this.sorted;
  }

  readonly nameOfGroup = (group: string): string | undefined => {
    if (!this.groupNames.has(group)) this.groupNames.set(group, bestEffort(() => readGroup(group))?.name);
    return this.groupNames.get(group);
  };

  /** Reads what has changed. Of thousands of new tasks, it leaves the older ones to `catchUp`. */
  async refresh(): Promise<void> {
    // One that is under way may have looked before the caller's own change.
    await this.refreshing;
    this.refreshing ??= this.read(this.survey.changes()).finally(() => {
      this.refreshing = undefined;
    });
    await this.refreshing;
  }

  /** Reads the backlog, for so long at most. */
  async catchUp(limitMs: number = Number.POSITIVE_INFINITY): Promise<void> {
    const [{ backlog }, news, startedAt] = [this.survey, { changed: [], removed: [] }, performance.now()];
    while (backlog.length > 0 && performance.now() - startedAt < limitMs) {
      for (const end = performance.now() + SLICE_MS; backlog.length > 0 && performance.now() < end;)
        await this.readOne(backlog.pop() as string, news);
      await breathe();
    }
    this.announce(news);
  }

  private async read(keys: string[]): Promise<void> {
    const news: News = { changed: [], removed: [] };
    for (const key of keys) await this.readOne(key, news);
    this.announce(news);
  }

  private announce(news: News): void {
    if (news.changed.length + news.removed.length > 0) this.tell(news);
  }

  private async readOne(key: string, news: News): Promise<void> {
    const noted = this.survey.aboutToRead(key);
    const summary = await summarise(this.project, key, this.nameOfGroup).catch(() => undefined);
    const before = this.summaries.get(key);
    if (!noted(summary) || (summary && before && essenceOf(summary) === essenceOf(before))) {
      if (summary && before) Object.assign(before, summary);
      return;
    }
    if (summary) {
      if (before?.row.status !== summary.row.status) this.sorted = undefined;
      this.summaries.set(key, before ? Object.assign(before, summary) : summary);
      news.changed.push(summary);
    } else if (this.summaries.delete(key)) {
      this.groupNames.delete(before?.group ?? key);
      this.sorted = undefined;
      news.removed.push(key);
    }
  }
}

/** The clocks of a running task move by themselves, and a client can run them. */
function essenceOf({ row }: Summary): string {
  return JSON.stringify(
    row.status === 'running'
      ? { ...row, duration_ms: undefined, idle_ms: row.idle_ms !== undefined && row.idle_ms > QUIET_MS }
      : row,
  );
}
