// Which process shows a task in a screen session.
import { join } from 'node:path';
import type { Identity } from '../model/process.js';
import { bestEffort, removeFile, writeAtomic } from '../os/files.js';
import { identify, livenessOf } from '../os/identity.js';
import { readRecord, serialize } from './format.js';
import { taskFolder } from './paths.js';

function viewerFile(key: string): string {
  return join(taskFolder(key), 'viewer');
}

export function becomeViewer(key: string, session: string): void {
  writeAtomic(viewerFile(key), serialize({ ...identify(process.pid), session }));
}

export function stopViewing(key: string): void {
  removeFile(viewerFile(key));
}

/** As PID.NAME, which tells it from any other of that name. */
export function screenSessionOf(key: string): string | undefined {
  const viewer = bestEffort(() =>
    readRecord<Identity & { session: string }>(viewerFile(key), key, ({ pid }) => pid > 0),
  );
  return viewer && livenessOf(viewer) !== 'dead' ? viewer.session : undefined;
}
