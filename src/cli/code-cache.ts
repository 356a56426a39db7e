// Compiling is a third of what a command adds to Node's own start, so V8's bytecode is kept between commands.
import type { Script } from 'node:vm';
import { bestEffort } from '../os/files.js';
import { saveBytecode } from '../store/bytecode.js';

/** The bundle's loader provides this, with both maps by a chunk's number. */
declare const COMPILER: { build: string; cached: Map<number, Buffer>; compiled: Map<number, Script> };

/** Call it last: only the functions that have run have bytecode. */
export function fillCodeCache(): void {
  const { build, cached, compiled } = COMPILER;
  const missing = [...compiled].filter(([line, script]) => !cached.has(line) || script.cachedDataRejected);
  if (missing.length === 0) return;
  bestEffort(() => {
    for (const [line, script] of missing) cached.set(line, script.createCachedData());
    saveBytecode(build, cached);
  });
}
