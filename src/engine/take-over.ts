import { releaseOwnership, type Tenure, takeOwnership } from '../store/owners.js';
import { handOver } from './hand-over.js';
import { findSandbox } from './sandbox.js';

/** A recovery that keeps dying is not started for ever; `observe` tells the truth without one. */
const MAX_TAKEOVERS = 3;

/** Says whether the group has an owner now. */
export type TakeOver = (group: string) => Promise<boolean>;

/** Gives groups whose owner is dead a supervisor that follows, stops and records, but starts nothing. */
export function newTakeOver(): TakeOver {
  const tries = new Map<string, number>();
  return async (group) => {
    const tried = tries.get(group) ?? 0;
    if (tried >= MAX_TAKEOVERS) return false;
    // One that started in a sandbox could see no agent, and would end with this command.
    if (await findSandbox()) return false;
    let tenure: Tenure | undefined;
    try {
      tenure = takeOwnership(group);
      if (!tenure) return true;
      tries.set(group, tried + 1);
      await handOver(tenure, 'recovery');
      return true;
    } catch {
      tries.set(group, tried + 1);
      if (tenure) releaseOwnership(tenure);
      return false;
    }
  };
}
