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

export function becomeViewer(key: string): void {
  writeAtomic(viewerFile(key), serialize(identify(process.pid)));
}

export function stopViewing(key: string): void {
  removeFile(viewerFile(key));
}

export function hasViewer(key: string): boolean {
  const viewer = bestEffort(() => readRecord<Identity>(viewerFile(key), key, ({ pid }) => pid > 0));
  return viewer !== undefined && livenessOf(viewer) === 'alive';
}
