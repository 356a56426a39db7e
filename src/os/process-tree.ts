import type { ProcessTree } from '../model/process.js';
import { isLocal, type Liveness, livenessOf } from './identity.js';
import { type ProcessEntry, type ProcessTable, processTable } from './process-table.js';

/**
 * The processes of an attempt: those that carry its marker, those in `known`, and their descendants; and its
 * process group, if `ownsGroup`. Nothing older than the attempt, and never this process.
 */
export function findMembers(
  tree: ProcessTree,
  ownsGroup: boolean,
  known: ProcessEntry[] = [],
  listed?: ReturnType<ProcessTable['list']>,
): ProcessEntry[] {
  const { leader, marker } = tree;
  if (!isLocal(leader) || leader.start < 0) return [];
  const candidates = (listed ?? processTable.list()).filter(
    ({ pid, start }) => pid > 1 && pid !== process.pid && start >= leader.start,
  );
  const knownStarts = new Map([leader, ...known].map(({ pid, start }) => [pid, start]));
  const members = new Set(
    candidates.filter(
      (entry) =>
        knownStarts.get(entry.pid) === entry.start ||
        (ownsGroup && entry.group === leader.pid) ||
        entry.carries(marker),
    ),
  );
  // A set's iterator also visits what is added on the way.
  for (const { pid } of members) for (const entry of candidates) if (entry.parent === pid) members.add(entry);
  return [...members];
}

/** The agent may outlive its shim, if only the shim was killed. */
export function agentLiveness(tree: ProcessTree): Liveness {
  const shim = livenessOf(tree.leader);
  if (shim !== 'dead') return shim;
  return findMembers(tree, false).some(({ group }) => group === tree.leader.pid) ? 'alive' : 'dead';
}
