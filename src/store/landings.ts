import { join } from 'node:path';
import type { Landing } from '../model/landing.js';
import { fingerprint } from '../model/text.js';
import { bestEffort, makeFolder, removeFile, writeAtomic } from '../os/files.js';
import { readRecord, serialize } from './format.js';
import { groupFolder, homePath } from './paths.js';
import type { Landed } from './workspaces.js';

/** An apply whose files are being written. It is on record first, so that it can be finished or undone. */
export interface Underway {
  root: string;
  /** The checkout's trees. */
  before: string;
  after: string;
  /** By workspace: what to record once it has landed. */
  works: Record<string, Landed>;
  is_written?: boolean;
}

function landingFile(group: string): string {
  return join(groupFolder(group), 'landing.json');
}

/** What came of a group's `--apply`. */
export function readLanding(group: string): Landing | undefined {
  const isWhole = ({ landing }: { landing: Landing }): boolean => typeof landing.applied === 'boolean';
  return bestEffort(() => readRecord(landingFile(group), group, isWhole))?.landing;
}

export function saveLanding(group: string, landing: Landing | undefined): void {
  if (landing) writeAtomic(landingFile(group), serialize({ landing }));
  else removeFile(landingFile(group));
}

function underwayFile(root: string): string {
  return join(homePath('applying'), fingerprint(root));
}

export function readUnderway(root: string): Underway | undefined {
  return readRecord<Underway>(underwayFile(root), '', ({ before, after, works }) => !!(before && after && works));
}

export function saveUnderway(underway: Underway): void {
  makeFolder(homePath('applying'));
  writeAtomic(underwayFile(underway.root), serialize(underway), { flush: true });
}

export function clearUnderway(root: string): void {
  removeFile(underwayFile(root));
}
