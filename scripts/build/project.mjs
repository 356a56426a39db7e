import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';

export const root = join(import.meta.dirname, '../..');

export const read = (...path) => readFileSync(join(root, ...path), 'utf8');

/** The files below a folder of the project, from that folder, in a fixed order. */
export function filesIn(folder) {
  const names = existsSync(join(root, folder)) ? readdirSync(join(root, folder), { recursive: true }) : [];
  return names
    .filter((name) => statSync(join(root, folder, name)).isFile())
    .map((name) => name.replaceAll('\\', '/'))
    .sort();
}
