import { once } from 'node:events';
import { createReadStream, createWriteStream } from 'node:fs';
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { bestEffort, writeAtomic } from './files.js';
import { identify } from './identity.js';
import type { Launched, LaunchSpec } from './launch.js';

const DRAIN_MS = 1000;

/**
 * Windows hides a child's console only when all its streams are pipes, so the output passes through us and the
 * agent ends with its supervisor. The prompt is held back until `open`, in place of the shim's gate.
 */
export async function launchOnWindows({ command, cwd, env, marker, files }: LaunchSpec): Promise<Launched> {
  const [file = '', ...args] = command;
  const agent = execa(file, args, { cwd, env, extendEnv: false, buffer: false, reject: false, windowsHide: true });
  const logged = Promise.allSettled([
    pipeline(agent.stdout, createWriteStream(files.stdout, { flags: 'a' })),
    pipeline(agent.stderr, createWriteStream(files.stderr, { flags: 'a' })),
  ]);
  if (agent.pid === undefined) throw new Error((await agent).shortMessage);
  const exited = once(agent.nodeChildProcess, 'exit').then(async ([code]: (number | null)[]) => {
    // A grandchild may keep the pipes open.
    await Promise.race([logged, sleep(DRAIN_MS, undefined, { ref: false })]);
    bestEffort(() => writeAtomic(files.exit, `${code ?? 1}\n`));
    return code ?? 1;
  });
  const kill = async (): Promise<number[]> => {
    // While we hold the child's handle, its pid cannot be another process's.
    if (agent.nodeChildProcess.exitCode === null)
      await execa('taskkill', ['/pid', String(agent.pid), '/T', '/F'], { reject: false });
    await exited;
    return [];
  };
  return {
    tree: { leader: identify(agent.pid), marker },
    exited,
    open: () => void pipeline(createReadStream(files.stdin), agent.stdin as Writable).catch(() => {}),
    abandon: () => void kill(),
    kill,
  };
}
