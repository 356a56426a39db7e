// Compiling is a third of what a command adds to Node's own start, so V8's bytecode is kept between commands.
import type { Script } from 'node:vm';
import { bestEffort } from '../os/files.js';
import { saveBytecode } from '../store/bytecode.js';

/** Both maps are by a chunk's number. */
interface Cache {
  build: string;
  cached: Map<number, Buffer>;
  compiled: Map<number, Script>;
}

/** The bundle's loader provides these, for each tier of chunks that has been loaded. */
declare const CACHES: Map<string, Cache>;

function uncached({ cached, compiled }: Cache): [number, Script][] {
  return [...compiled].filter(([chunk, script]) => !cached.has(chunk) || script.cachedDataRejected);
}

function fill(cache: Cache | undefined): void {
  if (!cache || uncached(cache).length === 0) return;
  bestEffort(() => {
    for (const [chunk, script] of uncached(cache)) cache.cached.set(chunk, script.createCachedData());
    saveBytecode(cache.build, cache.cached);
  });
}

export function fillExtrasCache(): void {
  fill(CACHES.get('extras'));
}

/** Call it last: only the functions that have run have bytecode. */
export async function fillCodeCache(agent: string | undefined): Promise<void> {
  if ([...CACHES.values()].every((cache) => uncached(cache).length === 0)) return;
  // The commands that read store nothing themselves.
  const { FORMATS, loadReader } = await import('../adapters/readers.js');
  await Promise.all([
    import('./commands/status.js'),
    import('./commands/result.js'),
    import('../engine/activity.js'),
    ...FORMATS.filter((format) => format === agent).map(loadReader),
  ]);
  for (const cache of CACHES.values()) fill(cache);
}
