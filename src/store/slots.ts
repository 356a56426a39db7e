import { statSync } from 'node:fs';
import { join } from 'node:path';
import { dropClaim, holderOf, passClaim, takeClaim } from '../os/claim.js';
import { listFolder, makeFolder, removeFile, touch } from '../os/files.js';
import type { Tenure } from './owners.js';
import { groupFolder, homePath, slotsFolder } from './paths.js';

export interface Slot {
  /** Left out where a release was cut short. */
  holder?: Tenure & { task: string };
  takenAt: number;
  release(): void;
}

export interface Ticket extends Tenure {
  discard(): void;
}

export function listPools(): string[] {
  return listFolder(homePath('slots'));
}

export function countSlots(pool: string): number {
  return listFolder(slotsFolder(pool, 'held')).length;
}

export function listSlots(pool: string): Slot[] {
  return listFolder(slotsFolder(pool, 'held')).map((index) => {
    const path = join(slotsFolder(pool, 'held'), index);
    const name = holderOf(path);
    const [group = '', epoch, task] = name?.split('.') ?? [];
    return {
      holder: task ? { group, epoch: Number(epoch), task } : undefined,
      takenAt: modifiedAt(path),
      release: () => dropClaim(path, name),
    };
  });
}

/** Slots are numbered below the cap and each is exclusive, so no race can pass the cap. */
export function takeSlot(pool: string, cap: number, tenure: Tenure, task: string): boolean {
  const folder = slotsFolder(pool, 'held');
  const holder = holderName(tenure, task);
  makeFolder(folder);
  const taken = new Set(listFolder(folder));
  for (let index = 0; index < cap && taken.size < cap; index++) {
    if (taken.has(String(index))) continue;
    if (takeClaim(join(folder, String(index)), holder, join(groupFolder(tenure.group), `slot-${holder}`))) return true;
    taken.add(String(index));
  }
  return false;
}

export function moveSlot(pool: string, cap: number, tenure: Tenure, from: string, to: string): boolean {
  const folder = slotsFolder(pool, 'held');
  const taken = listFolder(folder);
  const [before, after] = [holderName(tenure, from), holderName(tenure, to)];
  return taken.length <= cap && taken.some((index) => passClaim(join(folder, index), before, after));
}

function holderName({ group, epoch }: Tenure, task: string): string {
  return `${group}.${epoch}.${task}`;
}

export function slotsChangedAt(pool: string): number {
  return modifiedAt(slotsFolder(pool, 'held'));
}

export function takeTicket(pool: string, { group, epoch }: Tenure): void {
  touch(join(slotsFolder(pool, 'queue'), `${Date.now()}.${group}.${epoch}`));
}

/** The groups that wait for a slot, first come first. */
export function listTickets(pool: string): Ticket[] {
  const folder = slotsFolder(pool, 'queue');
  return listFolder(folder)
    .sort()
    .map((name) => {
      const [, group = '', epoch] = name.split('.');
      return { group, epoch: Number(epoch), discard: () => removeFile(join(folder, name)) };
    });
}

function modifiedAt(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}
