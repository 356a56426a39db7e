// Compiling is a third of what a command adds to Node's own start, so V8's bytecode is kept between commands.
import type { Script } from 'node:vm';
import { bestEffort } from '../os/files.js';
import { saveBytecode } from '../store/bytecode.js';

/** The bundle's loader provides this: the chunks that it had to compile. */
declare const UNCACHED: Map<string, Script>;

/** Call it last: only the functions that have run have bytecode. */
export function saveCodeCache(): void {
  if (UNCACHED.size > 0)
    bestEffort(() => saveBytecode([...UNCACHED].map(([id, script]) => [id, script.createCachedData()])));
}

/** After a `run`. The commands that read store nothing themselves, so they are rehearsed here. */
export async function fillCodeCache({ task_id, group_id }: { task_id?: string; group_id?: string }): Promise<void> {
  if (UNCACHED.size === 0) return;
  await (await import('./rehearsal.js')).rehearse(task_id ?? group_id).catch(() => {});
  saveCodeCache();
}
