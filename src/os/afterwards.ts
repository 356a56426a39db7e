import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { isWindows } from './platform.js';

/** Runs a command when this process has ended, however it ends: a shell waits for a pipe from us to close. */
export function runAfterwards(command: string[], cwd: string, env: NodeJS.ProcessEnv): void {
  // There an agent ends with its supervisor anyway.
  if (isWindows) return;
  const shell = spawn('/bin/sh', ['-c', 'read -r _; exec "$@"', 'sh', ...command], {
    cwd,
    env,
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  shell.on('error', () => {}).unref();
  (shell.stdin as Socket).unref();
}
