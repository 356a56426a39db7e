import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { bestEffort, fileStamp, makeFolder, writeAtomic } from '../os/files.js';
import { readRecord, serialize } from '../store/format.js';
import { homePath } from '../store/paths.js';
import { projectOf } from '../workspace/repository.js';
import { personaFiles, projectConfigFolder } from './folders.js';

/** By path from the project's root. The stamp only spares hashing a file that has not been touched. */
export type TrustedFiles = Record<string, { stamp?: string; sha256?: string }>;

function trustFile(root: string): string {
  return join(homePath('trust'), projectOf(root));
}

export function configFiles(root: string): string[] {
  const folder = projectConfigFolder(root);
  return [join(folder, 'config.yaml'), ...personaFiles(folder).map(([, path]) => path)];
}

/** A file that is missing is recorded too, so that it cannot appear unseen. */
export function describeFiles(root: string, paths: string[]): TrustedFiles {
  return Object.fromEntries(
    paths.map((path) => [relative(root, path), { stamp: stampOf(path), sha256: digestOf(path) }]),
  );
}

export function saveTrust(root: string, files: TrustedFiles, has_veto: boolean): void {
  makeFolder(homePath('trust'));
  writeAtomic(trustFile(root), serialize({ files, has_veto }));
}

/** Trust is in the content, so it holds in the repository's other worktrees while they have the same. */
export function isTrusted(root: string): boolean {
  const files = lastTrusted(root)?.files;
  if (!files || !configFiles(root).every((path) => Object.hasOwn(files, relative(root, path)))) return false;
  return Object.entries(files).every(
    ([name, { stamp, sha256 }]) => stampOf(join(root, name)) === stamp || digestOf(join(root, name)) === sha256,
  );
}

/** The version that a person has allowed last. */
export function lastTrusted(root: string): { files: TrustedFiles; has_veto?: boolean } | undefined {
  return bestEffort(() => readRecord(trustFile(root), '', ({ files }: { files: TrustedFiles }) => !!files));
}

function stampOf(path: string): string | undefined {
  return bestEffort(() => fileStamp(path));
}

function digestOf(path: string): string | undefined {
  return bestEffort(() =>
    statSync(path).isFile() ? createHash('sha256').update(readFileSync(path)).digest('hex') : undefined,
  );
}
