import { type DisposableTempDir, mkdtempDisposableSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { bestEffort, removeOlderThan } from './files.js';

/** Nobody would give a folder of their own this name. */
const PREFIX = 'subagent-cli.disposable-';
const KEEP_MS = 86_400_000;

export function temporaryFolder(): DisposableTempDir {
  return mkdtempDisposableSync(join(tmpdir(), PREFIX));
}

/** Those of processes that were killed. */
export function removeOldTemporaries(): void {
  bestEffort(() => removeOlderThan(tmpdir(), KEEP_MS, PREFIX));
}
