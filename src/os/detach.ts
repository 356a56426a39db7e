import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Identity } from '../model/process.js';
import { PRIVATE_FILE, readText, removeFile } from './files.js';
import { identify } from './identity.js';
import { isWindows } from './platform.js';

/** Hosts kill the descendants of a waiting command, in any session. The shell exits, so init adopts its child. */
const REPARENT = 'pid_file=$1; shift; "$@" & echo $! >"$pid_file"';

/** Starts a process that outlives us and keeps none of our pipes. Its stderr goes to `log`. */
export async function startDetached(command: string[], env: NodeJS.ProcessEnv, log: string): Promise<Identity> {
  // A file, because Node's first pipe takes longer to set up than the shell takes to run.
  const pidFile = `${log}.pid`;
  const [file = '', ...args] = isWindows ? command : ['/bin/sh', '-c', REPARENT, 'sh', pidFile, ...command];
  const logFd = openSync(log, 'a', PRIVATE_FILE);
  try {
    // Not the caller's folder, which it would pin, nor the group's, which `cleanup` removes.
    const cwd = dirname(dirname(log));
    const child = spawn(file, args, {
      cwd,
      env,
      detached: true,
      windowsHide: true,
      stdio: ['ignore', 'ignore', logFd],
    });
    await once(child, isWindows ? 'spawn' : 'exit');
    child.unref();
    const pid = isWindows ? child.pid : Number(readText(pidFile));
    if (!pid)
      throw new Error(`The supervisor could not be started: ${readText(log) || 'no process or no space is left'}`);
    return identify(pid);
  } finally {
    closeSync(logFd);
    removeFile(pidFile);
  }
}
