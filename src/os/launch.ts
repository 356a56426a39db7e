import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import type { Writable } from 'node:stream';
import type { ProcessTree } from '../model/process.js';
import { NEVER_STARTED } from './exit-file.js';
import { PRIVATE_FILE } from './files.js';
import { identify } from './identity.js';
import { killTree } from './kill.js';
import { isWindows } from './platform.js';
import { hasProc, MARKER_VARIABLE } from './process-table.js';

export interface LaunchSpec {
  command: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  marker: string;
  engine?: string;
  files: { stdin: string; stdout: string; stderr: string; exit: string };
}

export interface Launched {
  tree: ProcessTree;
  /** Lets the agent start. Call it once `tree` is on record. */
  open(): void;
  /** Gives the launch up before `open`. */
  abandon(): void;
  /** The agent's exit status, or `undefined` if a signal ended the process that would have told it. */
  exited: Promise<number | undefined>;
  kill(): Promise<number[]>;
}

// The shim waits on fd 3, so that no agent runs unrecorded, and writes the exit status, so that the outcome
// survives the supervisor. Its trap keeps it alive for that, and its own stderr is closed to keep "Killed" out of
// the log. Linux does not enforce `ulimit -m`, and children inherit it even where they clear their environment.
// Before the agent starts it sets only a variable of ours, as another could overwrite one of the agent's.
const SHIM = `read -r SUBAGENT_GATE <&3 || { echo ${NEVER_STARTED} >"$1"; exit 0; }
exec 3>&2 2>/dev/null
[ -z "$2" ] || ulimit -S -m "$2"
trap : TERM INT HUP
(shift 2; exec "$@" 2>&3 3>&-)
status=$?
echo $status >"$1"
exit $status`;

/** Fifteen digits: too many to guess, and few enough to fit a resource limit. */
export function newMarker(): string {
  return String(Math.floor(1e14 + Math.random() * 9e14));
}

export async function launch(spec: LaunchSpec): Promise<Launched> {
  if (isWindows) return (await import('./launch-windows.js')).launchOnWindows(spec);
  const { command, cwd, env, marker, files } = spec;
  const fds = [
    openSync(files.stdin, 'r'),
    ...[files.stdout, files.stderr].map((path) => openSync(path, 'a', PRIVATE_FILE)),
  ];
  try {
    const shim = spawn('/bin/sh', ['-c', SHIM, 'subagent-shim', files.exit, hasProc ? marker : '', ...command], {
      cwd,
      // A worker's own workers keep its marker, so that its cancel reaches them.
      env: { ...env, [MARKER_VARIABLE]: [env[MARKER_VARIABLE], marker].filter(Boolean).join(',') },
      detached: true,
      stdio: [...fds, 'pipe'],
    });
    const exited = new Promise<number | undefined>((resolve) => shim.on('exit', (code) => resolve(code ?? undefined)));
    await once(shim, 'spawn');
    const gate = (shim.stdio[3] as Writable).on('error', () => {});
    const tree = { leader: identify(shim.pid as number), marker, engine: spec.engine };
    return { tree, exited, open: () => gate.end('\n'), abandon: () => gate.destroy(), kill: () => killTree(tree) };
  } finally {
    for (const fd of fds) closeSync(fd);
  }
}
