import { type SpawnOptions, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import type { Identity } from '../model/process.js';
import { PRIVATE_FILE, readText, removeFile } from './files.js';
import { identify } from './identity.js';
import { isNode, isWindows } from './platform.js';
import { MARKER_VARIABLE } from './process-table.js';

/** Hosts kill the descendants of a waiting command, in any session. The shell exits, so init adopts its child. */
const REPARENT = '(shift; exec "$@") & echo $! >"$1"';
/** A process with no marker in its environment must not inherit the one in a worker's resource limit either. */
const UNMARK = 'ulimit -S -m unlimited 2>/dev/null;';

/** Starts a process that outlives us and keeps none of our pipes. Its stderr goes to `log`. */
export async function startDetached(command: string[], env: NodeJS.ProcessEnv, log: string): Promise<Identity> {
  // A file, because Node's first pipe takes longer to set up than the shell takes to run.
  const pidFile = `${log}.pid`;
  const script = process.env[MARKER_VARIABLE] && !env[MARKER_VARIABLE] ? UNMARK + REPARENT : REPARENT;
  const [file = '', ...args] = isWindows ? command : ['/bin/sh', '-c', script, 'sh', pidFile, ...command];
  const logFd = openSync(log, 'a', PRIVATE_FILE);
  try {
    const options: SpawnOptions = { env, detached: true, windowsHide: true, stdio: ['ignore', 'ignore', logFd] };
    const pid = isWindows ? await startDirectly(file, args, options) : await startByShell(file, args, options, pidFile);
    if (!pid)
      throw new Error(`The supervisor could not be started: ${readText(log) || 'no process or no space is left'}`);
    return identify(pid);
  } finally {
    closeSync(logFd);
    removeFile(pidFile);
  }
}

async function startDirectly(file: string, args: string[], options: SpawnOptions): Promise<number | undefined> {
  const child = spawn(file, args, options);
  await once(child, 'spawn');
  child.unref();
  return child.pid;
}

/**
 * On Node this is synchronous, since a turn of the event loop lets V8 collect garbage in a process that is about to
 * exit. Node documents `detached` for `spawn` alone; its spawn_sync.cc honours it too, and Deno does not.
 */
async function startByShell(file: string, args: string[], options: SpawnOptions, pidFile: string): Promise<number> {
  if (isNode) {
    const { error } = spawnSync(file, args, options);
    if (error) throw error;
  } else await once(spawn(file, args, options), 'exit');
  return Number(readText(pidFile));
}
