import { isFinishedStatus } from '../api/response.js';
import { listProjects, readHistory } from '../store/history.js';
import { followJournal } from '../store/journal.js';
import { listMarked } from '../store/marks.js';
import { checkOwner, currentTenure } from '../store/owners.js';
import { listStamp, taskStamp } from '../store/stamps.js';
import type { Summary } from './summary.js';

/** More changes than this at once are read in the background. */
const AT_ONCE = 60;
const SWEPT_AT_ONCE = 100;
const OWNERS_MS = 1000;

interface Project {
  stamps: Record<'history' | 'unfinished', number>;
  keys: Set<string>;
}

interface OpenGroup {
  keys: Set<string>;
  journal: () => string[];
  owner?: string;
}

/**
 * Finds the tasks that may have changed, at a cost that does not grow with their number. It polls, as file events
 * would take a watch for each task and tell nothing of a process that dies.
 */
export class Survey {
  /** To be read, from its end. */
  readonly backlog: string[] = [];
  private readonly projects = new Map<string, Project>();
  private readonly stamps = new Map<string, number>();
  private readonly groups = new Map<string, OpenGroup>();
  private readonly unfinished = new Map<string, string>();
  private readonly running = new Set<string>();
  private readonly reads = new Map<string, object>();
  private sweep = this.stamps.keys();
  private ownersAt = 0;

  changes(): string[] {
    const isOwnersTurn = Math.abs(Date.now() - this.ownersAt) >= OWNERS_MS;
    if (isOwnersTurn) this.ownersAt = Date.now();
    const groups = [...this.groups].flatMap(([key, group]) => this.inGroup(key, group, isOwnersTurn));
    const lists = listProjects().flatMap((project) => this.inProject(project));
    const due = [...new Set([...this.running, ...groups, ...lists, ...this.swept()])];
    const soon = AT_ONCE + this.running.size;
    for (const key of due.slice(soon).reverse()) this.backlog.push(key);
    return due.slice(0, soon);
  }

  /** Call the result with what was read. It says whether that is the latest reading. */
  aboutToRead(key: string): (summary: Summary | undefined) => boolean {
    const [stamp, read] = [taskStamp(key), {}];
    this.reads.set(key, read);
    return (summary) => {
      if (this.reads.get(key) !== read) return false;
      this.reads.delete(key);
      this.note(key, stamp, summary);
      return true;
    };
  }

  private note(key: string, stamp: number, summary: Summary | undefined): void {
    const isListed = summary || this.projects.values().some(({ keys }) => keys.has(key));
    if (isListed) this.stamps.set(key, stamp);
    else this.stamps.delete(key);
    if (summary?.row.status === 'running') this.running.add(key);
    else this.running.delete(key);
    const before = this.unfinished.get(key) ?? '';
    if (!summary || isFinishedStatus(summary.row.status)) {
      this.unfinished.delete(key);
      if (this.groups.get(before)?.keys.delete(key) && this.groups.get(before)?.keys.size === 0)
        this.groups.delete(before);
      return;
    }
    const group = this.groups.get(summary.group) ?? { keys: new Set(), journal: followJournal(summary.group) };
    this.groups.set(summary.group, group);
    this.unfinished.set(key, summary.group);
    group.keys.add(key);
  }

  private readonly isStale = (key: string): boolean => this.stamps.get(key) !== taskStamp(key);

  private inGroup(key: string, group: OpenGroup, isOwnersTurn: boolean): string[] {
    if (isOwnersTurn) {
      const tenure = currentTenure(key);
      const { owner, liveness } = checkOwner(tenure);
      const before = group.owner;
      group.owner = `${tenure.epoch} ${owner?.role} ${liveness}`;
      const isFirstLook = before === undefined && liveness !== 'dead' && group.keys.size > AT_ONCE;
      // Without a supervisor, an approval expires with no write.
      if ((before !== group.owner && !isFirstLook) || (liveness === 'dead' && group.keys.size === 1))
        return [...group.keys];
    }
    const noted = group.journal().filter((task) => group.keys.has(task));
    return (group.keys.size > AT_ONCE ? [...new Set(noted)] : [...group.keys]).filter(this.isStale);
  }

  /** Unfinished tasks first, and then the newest. */
  private inProject(name: string): string[] {
    const project = this.projects.get(name) ?? { stamps: { history: 0, unfinished: 0 }, keys: new Set<string>() };
    this.projects.set(name, project);
    const hasChanged = (list: keyof Project['stamps']): boolean => {
      const before = project.stamps[list];
      project.stamps[list] = listStamp(name, list);
      return before !== project.stamps[list];
    };
    const marked = hasChanged('unfinished') ? listMarked(name, 'unfinished') : [];
    // A task is listed before it is stored, so one that was missing is looked for again.
    const due = marked.filter((key) => this.stamps.has(key) && !this.unfinished.has(key) && this.isStale(key));
    if (!hasChanged('history')) return due;
    const [before, isMarked] = [project.keys, new Set(marked)];
    project.keys = new Set(readHistory(name));
    const fresh = [...project.keys].filter((key) => !before.has(key));
    const [open, done] = [fresh.filter((key) => isMarked.has(key)), fresh.filter((key) => !isMarked.has(key))];
    return [...due, ...open.reverse(), ...done, ...[...before].filter((key) => !project.keys.has(key))];
  }

  /** For what leaves no other sign, such as a hook that fails late. */
  private swept(): string[] {
    const due: string[] = [];
    for (let count = 0; count < SWEPT_AT_ONCE; count++) {
      const { value, done } = this.sweep.next();
      if (done) this.sweep = this.stamps.keys();
      if (done) break;
      if (this.isStale(value)) due.push(value);
    }
    return due;
  }
}
