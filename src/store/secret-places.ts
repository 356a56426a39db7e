// A later reader of a raw log may not have the credentials that the agent had. So we note where one appeared, and
// the reader learns it from there. That stores nothing which the log does not hold already.
import { appendFileSync } from 'node:fs';
import { bestEffort, PRIVATE_FILE, readRange, readText } from '../os/files.js';
import { attemptFile } from './paths.js';

export type Stream = 'stdout' | 'stderr';

export function noteSecretPlace(key: string, attempt: number, stream: Stream, offset: number, length: number): void {
  const line = `${stream} ${offset} ${length}\n`;
  bestEffort(() => appendFileSync(attemptFile(key, attempt, 'secret-places'), line, { mode: PRIVATE_FILE }));
}

export function readNotedSecrets(key: string, attempt: number): string[] {
  const places = (readText(attemptFile(key, attempt, 'secret-places')) ?? '').matchAll(
    /^(stdout|stderr) (\d+) (\d+)\n/gm,
  );
  return [...places].flatMap(([, stream, offset, length]) => {
    const path = attemptFile(key, attempt, stream as Stream);
    return bestEffort(() => readRange(path, Number(offset), Number(length)).toString()) || [];
  });
}
