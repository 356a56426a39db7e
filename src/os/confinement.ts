// Probes for what a sandbox takes away.
import { accessSync, constants, existsSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { hasCode } from '../model/error.js';
import { bestEffort } from './files.js';

/** Empty where there is no /proc. */
export function initCommand(): string[] {
  return bestEffort(() => readFileSync('/proc/1/cmdline', 'utf8').split('\0')) ?? [];
}

/** A file's own permissions give EACCES instead. */
export function isDenial(error: unknown): boolean {
  return hasCode(error, 'EROFS', 'EPERM');
}

export function deniesWriting(folder: string): boolean {
  if (!existsSync(folder) && dirname(folder) !== folder) return deniesWriting(dirname(folder));
  try {
    accessSync(folder, constants.W_OK);
    return false;
  } catch (error) {
    return isDenial(error);
  }
}

/** It only opens a port on loopback, and closes it. */
export async function deniesNetwork(): Promise<boolean> {
  const server = (await import('node:net')).createServer();
  return new Promise((resolve) => {
    server.on('error', (error) => resolve(hasCode(error, 'EPERM', 'EACCES')));
    server.listen({ port: 0, host: '127.0.0.1', exclusive: true }, () => server.close(() => resolve(false)));
  });
}
