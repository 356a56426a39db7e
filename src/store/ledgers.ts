// What a board entry has taken from its source. The tasks hold the work; this only ties each to its item.
import { join } from 'node:path';
import type { Identity } from '../model/process.js';
import { fingerprint } from '../model/text.js';
import { makeFolder, writeAtomic } from '../os/files.js';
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
  /** How often it has been stopped by something that may pass. */
  setbacks?: number;
  blocked?: { detail: string; retry_at: number };
  /** The `gh` that was last given its comment to post. */
  poster?: Identity;
}

export interface PastRun extends ItemRef, Pick<Run, 'id' | 'key' | 'file'> {
  status: string;
  at: number;
  summary: string;
}

export interface Ledger {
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
  const isWhole = ({ waiting, due, open, past }: Ledger): boolean => [waiting, due, open, past].every(Array.isArray);
  return readRecord(ledgerFile(source), '', isWhole) ?? { waiting: [], due: [], open: [], past: [] };
}

export function saveLedger(source: string, ledger: Ledger): void {
  makeFolder(homePath('board'));
  writeAtomic(ledgerFile(source), serialize(ledger), { flush: true });
}
