import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Identity } from '../model/process.js';
import { dropClaim, holderOf, takeClaim } from './claim.js';
import { monotonicNow } from './clock.js';
import { draftOf, makeFolder } from './files.js';
import { identify, livenessOf } from './identity.js';

const UNSEEN_PATIENCE_MS = 120_000;

/** Runs a section that may take minutes, one at a time. Its claim ends with its process, never by age. */
export async function exclusively<Result>(
  path: string,
  section: () => Promise<Result>,
  signal?: AbortSignal,
): Promise<Result> {
  const own = nameOf(identify(process.pid));
  const [draft, startedAt] = [draftOf(path), monotonicNow()];
  makeFolder(dirname(path));
  for (let pause = 2; !takeClaim(path, own, draft); pause = Math.min(pause * 2, 50)) {
    const holder = holderOf(path);
    const liveness = holder ? livenessOf(identityIn(holder)) : 'dead';
    if (liveness === 'unknown' && monotonicNow() - startedAt > UNSEEN_PATIENCE_MS)
      throw new Error(`${path} is held from another container or host. If that process has ended, delete the folder`);
    if (liveness === 'dead') dropClaim(path, holder);
    await sleep(pause, undefined, { signal });
  }
  try {
    return await section();
  } finally {
    dropClaim(path, own);
  }
}

function nameOf({ pid, start, host, boot, namespace }: Identity): string {
  return [pid, start, host, boot, namespace].map((part) => encodeURIComponent(part ?? '')).join();
}

function identityIn(name: string): Identity {
  const [pid, start, host, boot, namespace] = name.split(',').map((part) => decodeURIComponent(part) || undefined);
  return { pid: Number(pid), start: Number(start), host, boot, namespace };
}
