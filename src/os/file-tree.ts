import { execFile } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { chmod, cp, readdir, readlink, rm, symlink, unlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { hasCode } from '../model/error.js';
import { isWindows } from './platform.js';

/** Links stay links, and a file that is there already is kept. `cp` cannot promise the second, but is ten times as fast. */
export async function copyTree(source: string, target: string): Promise<void> {
  if (isWindows || existsSync(target))
    return cp(source, target, { recursive: true, force: false, verbatimSymlinks: true, preserveTimestamps: true });
  mkdirSync(dirname(target), { recursive: true });
  await promisify(execFile)('cp', ['-RPp', source, target]);
}

/** Points each link below a folder to what `retarget` makes of its path and its present target. */
export async function relink(folder: string, retarget: (link: string, target: string) => string): Promise<void> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  await Promise.all(
    entries.map(async (entry) => {
      const path = join(folder, entry.name);
      if (!entry.isSymbolicLink()) return entry.isDirectory() ? relink(path, retarget) : undefined;
      const target = await readlink(path);
      if (retarget(path, target) === target) return;
      await unlink(path);
      await symlink(retarget(path, target), path, 'junction');
    }),
  );
}

/** Also where a tool has made its folders read-only, as Go does, or nested them past the length of a path. */
export async function removeStubbornTree(path: string): Promise<void> {
  const remove = (): Promise<void> => rm(path, { recursive: true, force: true, maxRetries: 3 });
  await remove().catch(async (error) => {
    if (hasCode(error, 'ENAMETOOLONG') && !isWindows)
      return void (await promisify(execFile)('rm', ['-rf', '--', path]));
    if (!hasCode(error, 'EACCES', 'EPERM')) throw error;
    await makeWritable(path);
    await remove();
  });
}

async function makeWritable(folder: string): Promise<void> {
  // The removal that failed may still be at work in other folders.
  const entries = await chmod(folder, 0o700)
    .then(() => readdir(folder, { withFileTypes: true }))
    .catch(() => []);
  for (const entry of entries) if (entry.isDirectory()) await makeWritable(join(folder, entry.name));
}
