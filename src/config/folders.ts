import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { fingerprint } from '../model/text.js';
import { bestEffort, listFolder } from '../os/files.js';
import { homePath } from '../store/paths.js';

/** A path in a config, which may start with `~`. */
export function absoluteIn(base: string, path: string): string {
  return resolve(base, path.replace(/^~(?=$|[\\/])/, homedir));
}

export function projectConfigFolder(root: string): string {
  return join(root, '.subagent');
}

/** This file exists once a trusted `before` hook has held in the checkout, so that a deletion of its config shows. */
export function vetoMark(root: string): string {
  return join(homePath('trust'), `veto-${fingerprint(root)}`);
}

/** The personas beside a config, with their names in lower case, and accents composed as a keyboard types them. */
export function personaFiles(folder: string): [name: string, path: string][] {
  const files = (bestEffort(() => listFolder(join(folder, 'agents'))) ?? []).filter((file) => /\.md$/i.test(file));
  return files.sort().map((file) => [file.slice(0, -3).toLowerCase().normalize(), join(folder, 'agents', file)]);
}
