// What a board entry has taken from its source. The tasks hold the work; this only ties each to its item.
import { join } from 'node:path';
import type { Identity } from '../model/process.js';
import type { Hosted } from '../model/remote.js';
import { fingerprint } from '../model/text.js';
import { bestEffort, listFolder, makeFolder, writeAtomic } from '../os/files.js';
import { readRecord, serialize } from './format.js';
import { homePath } from './paths.js';

export interface ItemRef {
  /** A file's name, or an issue's number. */
  ref: string;
  title: string;
  url?: string;
}

/** It is on record before its item is touched, and until the item has its outcome. */
export interface Run extends ItemRef {
  /** Its task's name, in the project at `root`. */
  id: string;
  root: string;
  /** The file's name once it has left `todo`. */
  file?: string;
  /** Its task's or group's, once that is known to have been accepted. */
  key?: string;
  /** Keys of the item's front matter that an item may not set. */
  ignored?: string[];
  /** Of the entry, as it was when the task was started. */
  terms?: string;
  /** How often it has been stopped by something that may pass. */
  setbacks?: number;
  /** How often a person has resumed its task after the item had been given a failure. */
  reopened?: number;
  /** Of its file, as we last read it or added to it. */
  digest?: string;
  /** Its file has the outcome, so one that is missing now has been moved on. */
  is_noted?: true;
  blocked?: { detail: string; retry_at: number };
  /** The `gh` that was last given its comment to post. */
  poster?: Identity;
}

export interface PastRun extends ItemRef, Pick<Run, 'id' | 'key' | 'file' | 'reopened'> {
  status: string;
  at: number;
  summary: string;
}

/** All that is needed to make a source again, without its entry. */
export type Address =
  | { kind: 'folder'; folder: string; next?: string }
  | { kind: 'github'; repo: Hosted; label: string; next?: string }
  | { kind: 'schedule' };

export interface Ledger {
  /** The entry that last worked on it, with its source as typed, and that source's id. */
  entry?: { name: string; source?: { folder?: string; github?: string; label?: string }; id: string; address: Address };
  round_at?: number;
  /** That round goes on although the entry is paused. */
  is_by_hand?: boolean;
  /** What the last round saw, and which of those it has yet to start. */
  waiting: ItemRef[];
  due: ItemRef[];
  open: Run[];
  /** Newest first. */
  past: PastRun[];
  error?: { error: string; detail: string; action: string };
}

export function ledgerFile(source: string): string {
  return join(homePath('board'), fingerprint(source));
}

export function readLedger(source: string): Ledger {
  return ledgerAt(ledgerFile(source));
}

export function listLedgerFiles(): string[] {
  return listFolder(homePath('board')).map((name) => join(homePath('board'), name));
}

export function ledgerAt(path: string): Ledger {
  const isWhole = ({ waiting, due, open, past }: Ledger): boolean => [waiting, due, open, past].every(Array.isArray);
  return readRecord(path, '', isWhole) ?? { waiting: [], due: [], open: [], past: [] };
}

/** On any board: the names and keys of the tasks whose items have no outcome yet, and of those that have a failure. */
export function runsOnBoards(): Record<'open' | 'failed', Set<string>> {
  const ledgers = listLedgerFiles().flatMap((path) => bestEffort(() => ledgerAt(path)) ?? []);
  const idsOf = (runs: Pick<Run, 'id' | 'key'>[]): Set<string> =>
    new Set(runs.flatMap(({ id, key }) => [id, key ?? id]));
  const failed = ledgers.flatMap(({ open, past }) =>
    past.filter(
      (run) => run.file && run.status !== 'completed' && [...open, ...past].find(({ ref }) => ref === run.ref) === run,
    ),
  );
  return { open: idsOf(ledgers.flatMap(({ open }) => open)), failed: idsOf(failed) };
}

export function saveLedger(source: string, ledger: Ledger): void {
  makeFolder(homePath('board'));
  writeAtomic(ledgerFile(source), serialize(ledger), { flush: true });
}
