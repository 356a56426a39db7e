import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { isWindows } from './platform.js';

export interface Captured {
  ok: boolean;
  stdout: string;
  stderr: string;
}

interface Setting {
  env?: NodeJS.ProcessEnv;
  cwd?: string;
  input?: string;
  timeoutMs?: number;
}

/** Runs a tool to its end, in a session of its own, where it has no terminal at which to ask for a password. */
export async function capture(
  [file = '', ...args]: string[],
  { input = '', timeoutMs = 60_000, ...place }: Setting = {},
): Promise<Captured> {
  const child = spawn(file, args, { ...place, detached: !isWindows, windowsHide: true, timeout: timeoutMs });
  child.stdin.on('error', () => {}).end(input);
  const [[code], stdout, stderr] = await Promise.all([once(child, 'exit'), text(child.stdout), text(child.stderr)]);
  return { ok: code === 0, stdout, stderr: stderr.trim() || (child.killed ? `${file} did not answer in time` : '') };
}
