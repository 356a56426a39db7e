import { readFileSync, readlinkSync } from 'node:fs';
import type { Identity } from '../model/process.js';
import { bestEffort, listFolder } from './files.js';
import { hasProc, processTable } from './process-table.js';

/** `unknown` alone is never `dead`: from inside a sandbox every process outside looks gone. */
export type Liveness = 'alive' | 'dead' | 'unknown';

type Place = Pick<Identity, 'host' | 'boot' | 'namespace'>;

/** The kernel gives its first pid namespace, which sees all others, this fixed number. */
const ROOT_NAMESPACE = 'pid:[4026531836]';

let place: Place | undefined;

/** Without /proc a start time is a date, which needs no boot id; and a laptop's host name changes with its network. */
function here(): Place {
  const read = (name: string): string | undefined =>
    bestEffort(() => readFileSync(`/proc/sys/kernel/${name}`, 'utf8').trim());
  place ??= hasProc ? { host: read('hostname'), boot: read('random/boot_id'), namespace: namespaceOf('self') } : {};
  return place;
}

function namespaceOf(pid: string): string | undefined {
  return bestEffort(() => readlinkSync(`/proc/${pid}/ns/pid`));
}

/** A process that has ended already gets an identity that is dead. */
export function identify(pid: number): Identity {
  return { pid, start: processTable.find(pid)?.start ?? -1, ...here() };
}

export function isThisBoot(identity: Identity): boolean {
  return identity.boot === here().boot;
}

/** Whether its pid means the same process to us as to whoever recorded it. */
export function isLocal(identity: Identity): boolean {
  return isThisBoot(identity) && identity.namespace === here().namespace;
}

export function livenessOf(identity: Identity): Liveness {
  if (!isLocal(identity)) return hasItsWorldEnded(identity) ? 'dead' : 'unknown';
  try {
    return processTable.find(identity.pid)?.start === identity.start ? 'alive' : 'dead';
  } catch {
    return 'unknown';
  }
}

/** This machine has been restarted, or the container that it ran in has no process left. */
function hasItsWorldEnded({ host, boot, namespace }: Identity): boolean {
  if (!boot || !here().boot) return false;
  if (boot !== here().boot) return host === here().host;
  return here().namespace === ROOT_NAMESPACE && !listFolder('/proc').some((pid) => namespaceOf(pid) === namespace);
}
