import type { Issue } from '../model/remote.js';
import type { Address, ItemRef, Run } from '../store/ledgers.js';

export interface Item {
  /** What `{item}` stands for. */
  text: string;
  /** Its front matter, where its author may choose anything. */
  wishes?: string;
  /** Anybody could have written it, and may have changed it since it was labelled. */
  isFromOutside?: boolean;
  /** What a label has chosen. */
  model?: string;
  /** Where the item is no task by itself: the prompt for an entry that has none. */
  usualPrompt?: string;
  issue?: Issue & { repo: string };
}

export interface Report {
  ok: boolean;
  /** Ours, in one line. */
  heading: string;
  /** The agent's words, and a CLI's. */
  text: string;
  /** Ours again, a line each. */
  notes: string[];
}

/** Where an entry's items come from. Each call may be repeated after a kill, and then does only what is left. */
export interface Source {
  /** The same for all entries that would take the same items. */
  id: string;
  /** That of the source where its completed items go. */
  nextId?: string;
  address: Address;
  /** Oldest first. */
  waiting(): Promise<ItemRef[]>;
  /** What else the run must have on record before `take`. */
  reserve?(run: Run): Pick<Run, 'file'>;
  /** Marks the item as in progress, and says whether it is still there. */
  take(run: Run): Promise<boolean>;
  read(run: Run): Promise<Item>;
  /** Until it is tried again. */
  block(run: Run, report: Report): Promise<void>;
  /** For an item that is blocked or held: if its text has been edited, it becomes a new one. */
  returnIfEdited?(run: Run): void;
  /** A person may have moved such an item on, or taken it away. */
  isStillThere(run: Run, waiting: ItemRef[]): boolean;
  /** `save` puts changes to the run on record. */
  finish(run: Run, report: Report, save: () => void): Promise<void>;
}

export function markerOf({ id, reopened }: Run, kind = ''): string {
  return `<!-- subagent-cli ${id}${reopened ? ` ${reopened}` : ''}${kind && ` ${kind}`} -->`;
}

/** For an entry with no source: its one item is always there. */
export function scheduleSource(id: string, title: string): Source {
  return {
    id,
    address: { kind: 'schedule' },
    waiting: async () => [{ ref: '', title }],
    take: async () => true,
    read: async () => ({ text: '' }),
    block: async () => {},
    isStillThere: () => true,
    finish: async () => {},
  };
}
