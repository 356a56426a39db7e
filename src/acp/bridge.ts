import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import type { AcpLine, AcpSpec } from '../adapters/acp/spec.js';
import { Connection } from './connection.js';
import { converse } from './conversation.js';
import { Turn } from './turn.js';

/** For the agent to save its session and exit by itself; then again, before it is killed. */
const GRACE_MS = 800;

/** Runs one turn of an ACP agent, and gives the status to exit with. */
export async function runBridge(spec: AcpSpec, prompt: string, emit: (line: AcpLine) => void): Promise<number> {
  const [file = '', ...args] = spec.command;
  const child = execa(file, args, {
    cwd: spec.cwd,
    stderr: 'inherit',
    buffer: false,
    reject: false,
    windowsHide: true,
    forceKillAfterDelay: GRACE_MS,
  });
  if (child.pid === undefined) {
    emit({ type: 'error', stage: 'start', message: (await child).shortMessage ?? `Could not start ${file}`, code: 0 });
    return 1;
  }
  const exited = once(child.nodeChildProcess, 'exit').then(([code]: (number | null)[]) => code ?? 1);
  const turn = new Turn(spec, emit);
  const agent = new Connection(child.stdin, child.stdout, turn);
  // A process that the agent has started may hold its output open after it has died.
  const died = exited.then(() => sleep(GRACE_MS, undefined));
  const last = await Promise.race([converse({ agent, turn, spec, prompt, emit }), died]);
  if (last) emit(last);
  child.stdin.end();
  if ((await Promise.race([exited, sleep(GRACE_MS, undefined)])) === undefined) child.kill();
  const status = await exited;
  return last ? Number(last.type === 'error') : status;
}
