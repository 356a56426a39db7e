import { existsSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { bestEffort, listFolder, removeFile, touch } from '../os/files.js';
import { groupFolder } from './paths.js';

/** A request to a group's owner is an empty file, so that it can be made on a full disk. */
export type InboxRequest =
  `request-${'cancel' | 'approve'}-${string}` | 'request-stop-apply' | `request-hand-over-${number}`;

export function leaveRequest(group: string, request: InboxRequest): void {
  touch(join(groupFolder(group), request));
}

export function readRequests(group: string): Set<InboxRequest> {
  return new Set(listFolder(groupFolder(group)).filter((name): name is InboxRequest => name.startsWith('request-')));
}

export function hasRequest(group: string, request: InboxRequest): boolean {
  return existsSync(join(groupFolder(group), request));
}

export function clearRequest(group: string, request: InboxRequest): void {
  removeFile(join(groupFolder(group), request));
}

/** Wakes the group's supervisor, which watches this folder. */
export function nudge(group: string): void {
  bestEffort(() => utimesSync(groupFolder(group), new Date(), new Date()));
}
