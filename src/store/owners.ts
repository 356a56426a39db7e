// Whoever owns a group is the only writer of its tasks. Each owner has a numbered file, and the highest number
// counts. Creating the next one is exclusive, so of several takers exactly one wins, and no lock can go stale.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Identity } from '../model/process.js';
import { bestEffort, createExclusive, isThere, makeFolder, PRIVATE_FILE, writeAtomic } from '../os/files.js';
import { identify, type Liveness, livenessOf } from '../os/identity.js';
import { hasPulseStopped, pulse } from '../os/pulse.js';
import { readRecord, serialize } from './format.js';
import { groupFolder } from './paths.js';

export interface Owner {
  /** `recovery` follows and stops what is running, and starts nothing. */
  role: 'caller' | 'supervisor' | 'recovery';
  /** Left out once a caller has let go. */
  identity?: Identity;
  /** A supervisor sets this when it is up. */
  ready?: boolean;
}

/** One period of ownership. */
export interface Tenure {
  group: string;
  epoch: number;
}

function ownerFile({ group, epoch }: Tenure): string {
  return join(groupFolder(group), `owner-${epoch}`);
}

export function supervisorLog({ group, epoch }: Tenure): string {
  return join(groupFolder(group), `supervisor-${epoch}.log`);
}

/** The numbers have no gaps. The folder is not listed, as it may have a request for each of thousands of tasks. */
export function currentTenure(group: string): Tenure {
  let epoch = 0;
  while (isThere(ownerFile({ group, epoch: epoch + 1 }))) epoch++;
  return { group, epoch };
}

/** A power cut may leave the file empty; its owner is then gone too. */
export function readOwner(tenure: Tenure): Owner | undefined {
  return bestEffort(() => readRecord<Owner>(ownerFile(tenure), tenure.group, ({ role }) => role !== undefined));
}

/** The owner and whether it lives. One that died is read again: it may have handed over just before. */
export function checkOwner(tenure: Tenure): { owner?: Owner; liveness: Liveness } {
  const owner = readOwner(tenure);
  const probed = owner?.identity ? livenessOf(owner.identity) : 'dead';
  const isSilent = probed === 'unknown' && owner?.identity && hasPulseStopped(ownerFile(tenure), owner.identity);
  const liveness = isSilent ? 'dead' : probed;
  const hasHandedOver = liveness === 'dead' && readOwner(tenure)?.identity?.pid !== owner?.identity?.pid;
  return hasHandedOver ? checkOwner(tenure) : { owner, liveness };
}

/** Makes this process the owner, if the group has none or a dead one. */
export function takeOwnership(group: string): Tenure | undefined {
  const current = currentTenure(group);
  if (current.epoch > 0 && checkOwner(current).liveness !== 'dead') return undefined;
  const next = { group, epoch: current.epoch + 1 };
  return createExclusive(ownerFile(next), thisCaller()) ? next : undefined;
}

/** Of a new group, for which nobody can compete. */
export function firstOwnership(group: string): Tenure {
  const tenure = { group, epoch: 1 };
  makeFolder(groupFolder(group));
  writeFileSync(ownerFile(tenure), thisCaller(), { mode: PRIVATE_FILE, flag: 'wx' });
  return tenure;
}

function thisCaller(): string {
  return serialize({ role: 'caller', identity: identify(process.pid) } satisfies Owner);
}

export function recordOwner(tenure: Tenure, owner: Owner): void {
  writeAtomic(ownerFile(tenure), serialize(owner));
}

export function showLife(tenure: Tenure): void {
  pulse(ownerFile(tenure));
}

export function releaseOwnership(tenure: Tenure): void {
  bestEffort(() => recordOwner(tenure, { role: 'caller' }));
}
