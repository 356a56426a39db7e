// Compiling is a third of what a command adds to Node's own start, so V8's bytecode is kept between commands.
import type { Script } from 'node:vm';
import { bestEffort } from '../os/files.js';
import { saveBytecode } from '../store/bytecode.js';

/** The bundle's loader provides this: the chunks that it had to compile. */
declare const UNCACHED: Map<string, Script>;

export function hasUncachedCode(): boolean {
  return UNCACHED.size > 0;
}

/** Call it last: only the functions that have run have bytecode. */
export function saveCodeCache(): void {
  if (hasUncachedCode())
    bestEffort(() => saveBytecode([...UNCACHED].map(([id, script]) => [id, script.createCachedData()])));
}
