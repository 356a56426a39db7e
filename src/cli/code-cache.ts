// Compiling is a third of what a command adds to Node's own start, so V8's bytecode is kept between commands.
import type { Script } from 'node:vm';
import { bestEffort } from '../os/files.js';
import { saveBytecode } from '../store/bytecode.js';

/** The bundle's loader provides this, with both maps by a chunk's number. */
declare const COMPILER: { build: string; cached: Map<number, Buffer>; compiled: Map<number, Script> };

function uncached(): [number, Script][] {
  return [...COMPILER.compiled].filter(([line, script]) => !COMPILER.cached.has(line) || script.cachedDataRejected);
}

/** Call it last: only the functions that have run have bytecode. */
export async function fillCodeCache(agent: string | undefined): Promise<void> {
  if (uncached().length === 0) return;
  // The commands that read store nothing themselves.
  const { FORMATS, loadReader } = await import('../adapters/readers.js');
  await Promise.all([
    import('./commands/status.js'),
    import('./commands/result.js'),
    import('../engine/activity.js'),
    ...FORMATS.filter((format) => format === agent).map(loadReader),
  ]);
  bestEffort(() => {
    for (const [line, script] of uncached()) COMPILER.cached.set(line, script.createCachedData());
    saveBytecode(COMPILER.build, COMPILER.cached);
  });
}
