import { execFile } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { isWindows } from './platform.js';

/** Links stay links, and a file that is there already is kept. `cp` cannot promise the second, but is ten times as fast. */
export async function copyTree(source: string, target: string): Promise<void> {
  if (isWindows || existsSync(target))
    return cp(source, target, { recursive: true, force: false, verbatimSymlinks: true, preserveTimestamps: true });
  mkdirSync(dirname(target), { recursive: true });
  await promisify(execFile)('cp', ['-RPp', source, target]);
}
