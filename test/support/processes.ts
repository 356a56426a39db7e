import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { eventually } from './world.js';

/** Apart from the product's own reader, and with no need for `ps` on Linux. */
export function inspect(pid) {
  const line =
    process.platform === 'linux'
      ? spawnSync('cat', [`/proc/${pid}/stat`], { encoding: 'utf8' }).stdout.replace(/.*\)/, '')
      : spawnSync('ps', ['-o', 'stat=', '-o', 'ppid=', '-o', 'pgid=', '-p', String(pid)], { encoding: 'utf8' }).stdout;
  const [state, parent, group] = line.trim().split(/ +/);
  return { state, parent: Number(parent), group: Number(group) };
}

export function isAlive(pid) {
  return /^[^Z]/.test(inspect(pid).state);
}

export function gone(...pids) {
  return eventually(() => expect(pids.filter(isAlive)).toEqual([]));
}

export async function kill(...pids) {
  for (const pid of pids) process.kill(pid, 'SIGKILL');
  await gone(...pids);
}

export function pidIn(file) {
  return eventually(() => Number(/^\d+(?=\n)/.exec(readFileSync(file, 'utf8'))[0]));
}
