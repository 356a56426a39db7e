import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { shellQuote } from '../model/text.js';
import { makeFolder } from './files.js';
import { isWindows } from './platform.js';

/** What a shell exits with when it cannot find or run a program. */
export const NOT_RUNNABLE: number[] = isWindows ? [9009] : [126, 127];

/** A variable as one word, whose value the shell does not read as code. */
export function variableWord(name: string): string {
  return isWindows ? `"%${name}%"` : `"$${name}"`;
}

/** Runs a user's command line, with stderr in stdout. cmd.exe has quoting of its own, so it gets a file in `folder`. */
export function shellCommand(line: string, folder: string): string[] {
  if (!isWindows) return ['/bin/sh', '-c', `exec 2>&1; ${line}`];
  makeFolder(folder);
  writeFileSync(join(folder, 'check.cmd'), `@echo off\r\ncall :line 2>&1\r\nexit /b\r\n:line\r\n${line}\r\n`);
  return [join(folder, 'check.cmd')];
}

/** For the user's own shell. */
export function copyCommand(from: string, to: string): string {
  return isWindows ? `copy "${from}" "${to}"` : `cp ${shellQuote(from)} ${shellQuote(to)}`;
}
