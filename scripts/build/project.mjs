import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));

export const read = (...path) => readFileSync(join(root, ...path), 'utf8');

/** The files below a folder of the project, from that folder, in a fixed order. */
export function filesIn(folder) {
  const names = existsSync(join(root, folder)) ? readdirSync(join(root, folder), { recursive: true }) : [];
  return names
    .filter((name) => statSync(join(root, folder, name)).isFile())
    .map((name) => name.replaceAll('\\', '/'))
    .sort();
}
