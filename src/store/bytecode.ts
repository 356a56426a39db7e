// A line of JSON with each chunk's length, and then their bytes.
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

function unpack(bytes: Buffer): Map<number, Buffer> {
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
  // Flushed, since V8 would run whatever a power cut left.
  writeAtomic(fileOf(build), Buffer.concat([Buffer.from(`${index}\n`), ...chunks.values()]), {
    flush: true,
  });
}
