import { fstatSync, writeSync } from 'node:fs';
import { isatty } from 'node:tty';
import { hasCode } from '../model/error.js';
import { bestEffort, pause } from '../os/files.js';
import { isWindows } from '../os/platform.js';

const STDOUT = 1;

/** The first test spares a piped command the loading of `node:tty`. */
export function isTerminal(fd: number): boolean {
  return bestEffort(() => fstatSync(fd).isCharacterDevice() && isatty(fd)) ?? false;
}

/** Says whether all of it was written: the reader may have gone. `process.stdout` would cost a sixth of a command. */
export function print(text: string): boolean {
  if (isWindows && isTerminal(STDOUT)) {
    // A Windows console takes text, not UTF-8 bytes.
    process.stdout.write(text);
    return true;
  }
  const bytes = Buffer.from(text);
  for (let offset = 0; offset < bytes.length;) {
    try {
      offset += writeSync(STDOUT, bytes, offset);
    } catch (error) {
      if (!hasCode(error, 'EAGAIN')) return false;
      pause(1);
    }
  }
  return true;
}

export function printJson(document: unknown): boolean {
  return print(`${JSON.stringify(document, undefined, isTerminal(STDOUT) ? 2 : undefined)}\n`);
}
