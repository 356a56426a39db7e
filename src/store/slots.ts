import { statSync } from 'node:fs';
import { join } from 'node:path';
import { dropClaim, holderOf, takeClaim } from '../os/claim.js';
import { listFolder, makeFolder, removeFile, touch } from '../os/files.js';
import type { Tenure } from './owners.js';
import { groupFolder, slotsFolder } from './paths.js';

export interface Slot {
  /** Left out where a release was cut short. */
  holder?: Tenure & { task: string };
  takenAt: number;
  release(): void;
}

export interface Ticket extends Tenure {
  discard(): void;
}

export function countSlots(depth: number): number {
  return listFolder(slotsFolder(depth, 'held')).length;
}

export function listSlots(depth: number): Slot[] {
  return listFolder(slotsFolder(depth, 'held')).map((index) => {
    const path = join(slotsFolder(depth, 'held'), index);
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
export function takeSlot(depth: number, cap: number, { group, epoch }: Tenure, task: string): boolean {
  const folder = slotsFolder(depth, 'held');
  const holder = `${group}.${epoch}.${task}`;
  makeFolder(folder);
  const taken = new Set(listFolder(folder));
  for (let index = 0; index < cap && taken.size < cap; index++) {
    if (taken.has(String(index))) continue;
    if (takeClaim(join(folder, String(index)), holder, join(groupFolder(group), `slot-${holder}`))) return true;
    taken.add(String(index));
  }
  return false;
}

export function slotsChangedAt(depth: number): number {
  return modifiedAt(slotsFolder(depth, 'held'));
}

export function takeTicket(depth: number, { group, epoch }: Tenure): void {
  touch(join(slotsFolder(depth, 'queue'), `${Date.now()}.${group}.${epoch}`));
}

/** The groups that wait for a slot, first come first. */
export function listTickets(depth: number): Ticket[] {
  const folder = slotsFolder(depth, 'queue');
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
