// A line of JSON with each chunk's length, and then their bytes; all of that twice. V8 crashes on bytecode that is
// damaged, and comparing two copies takes a tenth of the time of any checksum that we could load.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fingerprint } from '../model/text.js';
import { bestEffort, makeFolder, removeOlderThan, writeAtomic } from '../os/files.js';
import { serialize } from './format.js';
import { homePath } from './paths.js';

const KEEP_MS = 7 * 86_400_000;

/** V8 checks that bytecode is of its own version, but of the source only its length. */
function fileOf(build: string): string {
  return join(homePath('bytecode'), `${build}-${fingerprint(process.version + process.execPath)}`);
}

export function readBytecode(build: string): Map<number, Buffer> {
  return bestEffort(() => unpack(readFileSync(fileOf(build)))) ?? new Map();
}

function unpack(both: Buffer): Map<number, Buffer> | undefined {
  const bytes = both.subarray(0, both.length / 2);
  if (!bytes.equals(both.subarray(bytes.length))) return undefined;
  let end = bytes.indexOf('\n') + 1;
  const { lengths } = JSON.parse(bytes.toString('latin1', 0, end)) as { lengths: [number, number][] };
  return new Map(
    lengths.map(([line, length]) => {
      end += length;
      return [line, bytes.subarray(end - length, end)];
    }),
  );
}

export function saveBytecode(build: string, chunks: Map<number, Buffer>): void {
  const index = serialize({ lengths: [...chunks].map(([line, { length }]) => [line, length]) });
  makeFolder(homePath('bytecode'));
  removeOlderThan(homePath('bytecode'), KEEP_MS);
  const copy = [Buffer.from(`${index}\n`), ...chunks.values()];
  writeAtomic(fileOf(build), Buffer.concat([...copy, ...copy]));
}
