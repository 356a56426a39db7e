import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isKey } from '../model/id.js';
import type { Group } from '../model/task.js';
import { listFolder, PRIVATE_FILE, removeTree, writeAtomic } from '../os/files.js';
import { damaged, readRecord, serialize } from './format.js';
import { groupFolder, homePath } from './paths.js';

function groupFile(key: string): string {
  return join(groupFolder(key), 'group.json');
}

/** Call as its owner. Nothing points to the group yet, so no reader can see the file half written. */
export function createGroup(group: Group): void {
  writeFileSync(groupFile(group.key), serialize(group), { mode: PRIVATE_FILE, flag: 'wx' });
}

export function saveGroup(group: Group): void {
  writeAtomic(groupFile(group.key), serialize(group));
}

export function readGroup(key: string): Group | undefined {
  return readRecord<Group>(groupFile(key), key, (group) => group.key === key && group.tasks.every(isKey));
}

export function requireGroup(key: string): Group {
  const group = readGroup(key);
  if (!group) throw damaged(groupFile(key), 'it is missing', key);
  return group;
}

export function listGroups(): string[] {
  return listFolder(homePath('groups')).filter(isKey);
}

export function removeGroup(key: string): void {
  removeTree(groupFolder(key));
}
