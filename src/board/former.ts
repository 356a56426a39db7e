// A ledger belongs to a source. When the config stops naming that source, its open runs must still end.
import { bestEffort, fileStamp } from '../os/files.js';
import {
  type Address,
  type Ledger,
  ledgerAt,
  ledgerFile,
  listLedgerFiles,
  readLedger,
  saveLedger,
} from '../store/ledgers.js';
import { withClaim } from '../store/locks.js';
import type { Entry } from './entries.js';
import { FolderSource } from './folder.js';
import { GitHubSource } from './github.js';
import type { Runs } from './runs.js';
import { type Source, scheduleSource } from './source.js';

export function sign(ledger: Ledger, { name, config, source: { id, address } }: Entry): void {
  ledger.entry = { name, source: config.source, id, address };
}

/** Finds the entries that have left a project's config, or have changed their source, with runs still open. */
export class FormerEntries {
  /** By the ledger's file, as this is asked at every tick. */
  private readonly known = new Map<string, { stamp?: string; entry?: Entry }>();

  constructor(private readonly root: string) {}

  beside(current: Entry[]): Entry[] {
    const inUse = new Set(current.map(({ source }) => ledgerFile(source.id)));
    const paths = bestEffort(listLedgerFiles) ?? [];
    return paths.flatMap((path) => (inUse.has(path) ? [] : (bestEffort(() => this.entryAt(path)) ?? [])));
  }

  private entryAt(path: string): Entry | undefined {
    const stamp = fileStamp(path);
    if (this.known.get(path)?.stamp !== stamp) this.known.set(path, { stamp, entry: this.read(path) });
    return this.known.get(path)?.entry;
  }

  private read(path: string): Entry | undefined {
    const { root } = this;
    const { entry, open } = ledgerAt(path);
    // The draft of a save names the same source.
    if (!entry || ledgerFile(entry.id) !== path || !open.some((run) => run.root === root)) return undefined;
    const { name, source, id, address } = entry;
    // A folder's own id changes if a link has taken its place.
    const asItWas = Object.assign(sourceAt(address, name), { id });
    return { name, config: { source }, root, source: asItWas, isFormer: true, after: () => undefined };
  }
}

function sourceAt(address: Address, name: string): Source {
  if (address.kind === 'folder') return new FolderSource(address.folder, address.next);
  if (address.kind === 'github') return new GitHubSource(address.repo, address.label, address.next);
  return scheduleSource('', name);
}

/** Gives each run to the entry whose folder has its file now, as after a folder was moved and the config followed. */
export async function handOverMoved({ source: old }: Entry, runs: Runs, current: Entry[]): Promise<void> {
  if (!(old instanceof FolderSource)) return;
  for (const run of runs.ledger.open.filter((one) => !old.isStillThere(one))) {
    const heir = current.find(({ source }) => source instanceof FolderSource && source.hasReceived(run));
    if (!heir) continue;
    await withClaim('board', heir.source.id, async () => {
      const ledger = readLedger(heir.source.id);
      // After a kill between the two saves, it has the run already.
      if (!ledger.open.some(({ id }) => id === run.id)) ledger.open.push(run);
      sign(ledger, heir);
      saveLedger(heir.source.id, ledger);
      runs.drop(run);
    });
  }
}
