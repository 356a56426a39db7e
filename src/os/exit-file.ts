import { statSync } from 'node:fs';
import { readText } from './files.js';

export const NEVER_STARTED = 'never-started';
/** What a shell reports for a child that got SIGKILL. */
export const KILLED_STATUS = 137;

export interface Exit {
  status: number | typeof NEVER_STARTED;
  at: number;
}

/** What the shim wrote when the agent ended, once all of it is there. */
export function readExit(path: string): Exit | undefined {
  const status = /^(\d+|never-started)\n$/.exec(readText(path) ?? '')?.[1];
  if (!status) return undefined;
  return { status: status === NEVER_STARTED ? status : Number(status), at: statSync(path).mtimeMs };
}
