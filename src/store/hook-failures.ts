// Beside the task and not in it, since a hook may end after its supervisor has let the group go.
import { appendFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { bestEffort, PRIVATE_FILE, readText } from '../os/files.js';
import { taskFolder } from './paths.js';

const MAX_SHOWN = 5;

function fileOf(key: string): string {
  return join(taskFolder(key), 'hook-failures');
}

export function noteHookFailure(key: string, line: string): void {
  bestEffort(() => appendFileSync(fileOf(key), `${line}\n`, { mode: PRIVATE_FILE }));
}

export function hookFailuresOf(key: string): string[] {
  const file = fileOf(key);
  const text = existsSync(file) ? bestEffort(() => readText(file)) : undefined;
  return text?.match(/.+/g)?.slice(-MAX_SHOWN) ?? [];
}
