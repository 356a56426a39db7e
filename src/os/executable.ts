import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, extname, resolve } from 'node:path';
import { bestEffort } from './files.js';

/** The one resolver: what it finds is what gets launched, npm's `.cmd` shims on Windows included. */
export function findExecutable(
  name: string,
  env: NodeJS.ProcessEnv,
  platform: NodeJS.Platform = process.platform,
): string | undefined {
  const endings =
    platform === 'win32' && !extname(name)
      ? (env.PATHEXT ?? '.EXE;.CMD').toLowerCase().split(';').filter(Boolean)
      : [''];
  const folders = /[\\/]/.test(name) ? ['.'] : (env.PATH ?? env.Path ?? '').split(delimiter).filter(Boolean);
  return folders.flatMap((folder) => endings.map((ending) => resolve(folder, name + ending))).find(isExecutable);
}

function isExecutable(path: string): boolean {
  const check = (): boolean => {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(path, constants.X_OK);
    return true;
  };
  return bestEffort(check) ?? false;
}
