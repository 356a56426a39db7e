import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { eventually } from './world.js';

export function ps(pid, column) {
  return spawnSync('ps', ['-o', `${column}=`, '-p', String(pid)], { encoding: 'utf8' }).stdout.trim();
}

export function isAlive(pid) {
  return /^[^Z]/.test(ps(pid, 'stat'));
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
