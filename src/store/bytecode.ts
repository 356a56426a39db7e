// A file has one chunk's bytecode, twice. V8 crashes on bytecode that is damaged, and comparing two copies takes a
// tenth of the time of any checksum that we could load.
import { existsSync, readFileSync } from 'node:fs';
import { sep } from 'node:path';
import { fingerprint } from '../model/text.js';
import { bestEffort, makeFolder, removeOlderThan, writeAtomic } from '../os/files.js';
import { homePath } from './paths.js';

const KEEP_MS = 7 * 86_400_000;

let prefix: string | undefined;

/** V8 checks that bytecode is of its own version, but of the source only its length. So `id` names the build. */
function fileOf(id: string): string {
  prefix ??= homePath('bytecode') + sep + fingerprint(process.version + process.execPath);
  return `${prefix}-${id}`;
}

export function readBytecode(id: string): Buffer | undefined {
  const both = bestEffort(() => existsSync(fileOf(id)) && readFileSync(fileOf(id)));
  if (!both) return undefined;
  const bytes = both.subarray(0, both.length / 2);
  return bytes.length > 0 && bytes.equals(both.subarray(bytes.length)) ? bytes : undefined;
}

export function saveBytecode(chunks: [id: string, bytes: Buffer][]): void {
  makeFolder(homePath('bytecode'));
  removeOlderThan(homePath('bytecode'), KEEP_MS);
  for (const [id, bytes] of chunks) writeAtomic(fileOf(id), Buffer.concat([bytes, bytes]));
}
