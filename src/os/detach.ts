import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Identity } from '../model/process.js';
import { PRIVATE_FILE } from './files.js';
import { identify } from './identity.js';
import { isWindows } from './platform.js';

/** Hosts kill the descendants of a waiting command, in any session. The shell exits, so init adopts its child. */
const REPARENT = '"$@" >/dev/null & echo $!';

/** Starts a process that outlives us and keeps none of our pipes. Its stderr goes to `log`. */
export async function startDetached(command: string[], env: NodeJS.ProcessEnv, log: string): Promise<Identity> {
  const [file = '', ...args] = isWindows ? command : ['/bin/sh', '-c', REPARENT, 'sh', ...command];
  const logFd = openSync(log, 'a', PRIVATE_FILE);
  try {
    const child = spawn(file, args, {
      // Not the caller's folder, which it would pin, nor the group's, which `cleanup` removes.
      cwd: dirname(dirname(log)),
      env,
      detached: true,
      windowsHide: true,
      stdio: ['ignore', isWindows ? 'ignore' : 'pipe', logFd],
    });
    let printed = '';
    child.stdout?.on('data', (chunk: Buffer) => {
      printed += chunk;
    });
    await once(child, isWindows ? 'spawn' : 'close');
    child.unref();
    const pid = isWindows ? child.pid : Number(printed);
    if (!pid) throw new Error('The system refused to start another process');
    return identify(pid);
  } finally {
    closeSync(logFd);
  }
}
