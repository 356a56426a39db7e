import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { bestEffort } from './files.js';
import { isWindows } from './platform.js';

/** What it left in the background may hold its pipes for ever. */
const DRAIN_MS = 500;

export interface Captured {
  ok: boolean;
  /** Left out where a signal ended it. */
  code?: number;
  stdout: string;
  stderr: string;
}

interface Setting {
  env?: NodeJS.ProcessEnv;
  cwd?: string;
  input?: string;
  /** 0 for none. */
  timeoutMs?: number;
  /** Ends it, with all of its process group. */
  signal?: AbortSignal;
  /** Of each stream, about this much is kept. */
  maxBytes?: number;
  /** The one word is a line for the shell. */
  shell?: boolean;
  /** Called before it is given its input. */
  onStart?(pid: number): void;
}

/** Runs a tool to its end, in a session of its own, where it has no terminal at which to ask for a password. */
export async function capture(
  [file = '', ...args]: string[],
  { input = '', timeoutMs = 60_000, signal, onStart, maxBytes = Number.POSITIVE_INFINITY, ...place }: Setting = {},
): Promise<Captured> {
  const child = spawn(file, args, { ...place, detached: !isWindows, windowsHide: true, timeout: timeoutMs });
  const end = (): void => endGroup(child);
  signal?.addEventListener('abort', end);
  if (child.pid) onStart?.(child.pid);
  child.stdin.on('error', () => {}).end(input);
  const [stdout, stderr] = [collect(child.stdout, maxBytes), collect(child.stderr, maxBytes)];
  const closed = new Promise((resolve) => child.on('close', resolve));
  const [code] = await once(child, 'exit').finally(() => signal?.removeEventListener('abort', end));
  await Promise.race([closed, sleep(DRAIN_MS, undefined, { ref: false })]);
  const late = child.killed ? `${file} did not answer in time` : '';
  return { ok: code === 0, code: code ?? undefined, stdout: stdout(), stderr: stderr().trim() || late };
}

/** Until its exit is reported it has not been reaped, so the group is still its own. */
function endGroup(child: ChildProcess): void {
  if (isWindows) child.kill();
  else if (child.pid) bestEffort(() => process.kill(-(child.pid as number), 'SIGKILL'));
}

function collect(stream: Readable, maxBytes: number): () => string {
  const chunks: Buffer[] = [];
  let size = 0;
  stream.on('data', (chunk: Buffer) => {
    if (size < maxBytes) chunks.push(chunk);
    size += chunk.length;
  });
  return () => Buffer.concat(chunks).toString();
}
