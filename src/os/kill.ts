import { setTimeout as sleep } from 'node:timers/promises';
import type { Identity, ProcessTree } from '../model/process.js';
import { bestEffort } from './files.js';
import { livenessOf } from './identity.js';
import { isWindows } from './platform.js';
import { exists, type ProcessEntry, processTable } from './process-table.js';
import { findMembers } from './process-tree.js';

const TERM_GRACE_MS = 5000;
const KILL_WAIT_MS = 200;
const KILL_ROUNDS = 10;

/**
 * Ends all that an attempt started and returns the pids that survived. `justExited` says that we saw the leader
 * end a moment ago, so its process group cannot yet be somebody else's.
 */
export async function killTree(tree: ProcessTree, { justExited = false } = {}): Promise<number[]> {
  // Collect before any signal: a parent's death cuts the link to its children.
  const members = findMembers(tree, justExited || livenessOf(tree.leader) === 'alive');
  const survivors = await endAll(members, (known) => findMembers(tree, false, known));
  if (tree.engine) await (await import('./containers.js')).removeContainers(tree.engine, tree.marker).catch(() => {});
  return survivors;
}

/** For attempts that ended long ago, of which there may be thousands: the processes are listed once for all. */
export async function killTrees(trees: ProcessTree[]): Promise<void> {
  const listed = trees.length > 0 ? processTable.list() : [];
  await Promise.all(
    trees.filter((tree) => findMembers(tree, false, [], listed).length > 0).map((tree) => killTree(tree)),
  );
}

/** Ends what is left in the CLI's own process group, and spares what it put in the background on purpose. */
export async function killGroup(tree: ProcessTree, { justExited = false } = {}): Promise<number[]> {
  if (isWindows || !exists(-tree.leader.pid)) return [];
  const inGroup = (known?: ProcessEntry[]): ProcessEntry[] =>
    findMembers(tree, justExited && !known, known).filter(({ group }) => group === tree.leader.pid);
  return endAll(inGroup(), inGroup);
}

/** A stopped supervisor would never answer a request. */
export function wake(identity: Identity): void {
  if (isWindows || livenessOf(identity) !== 'alive') return;
  bestEffort(() => process.kill(identity.pid, 'SIGCONT'));
}

async function endAll(first: ProcessEntry[], collect: (known: ProcessEntry[]) => ProcessEntry[]): Promise<number[]> {
  if (first.length === 0) return [];
  signal(first, 'SIGTERM');
  signal(first, 'SIGCONT');
  await untilGone(first, TERM_GRACE_MS);
  let left = collect(first);
  for (let round = 0; left.length > 0 && round < KILL_ROUNDS; round++) {
    signal(left, 'SIGKILL');
    await untilGone(left, KILL_WAIT_MS);
    left = collect(left);
  }
  return left.map(({ pid }) => pid);
}

function isSameProcess({ pid, start }: ProcessEntry): boolean {
  return bestEffort(() => processTable.find(pid))?.start === start;
}

function signal(entries: ProcessEntry[], name: NodeJS.Signals): void {
  for (const entry of entries) if (isSameProcess(entry)) bestEffort(() => process.kill(entry.pid, name));
}

async function untilGone(entries: ProcessEntry[], limitMs: number): Promise<void> {
  for (let waited = 0, pause = 2; waited < limitMs && entries.some(isSameProcess); pause = Math.min(pause * 2, 50)) {
    await sleep(pause);
    waited += pause;
  }
}
