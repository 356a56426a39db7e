import { writeFileSync } from 'node:fs';
import { Masker, secretForms } from '../model/secrets.js';
import type { Signature } from '../model/signature.js';
import type { Task } from '../model/task.js';
import { bestEffort, PRIVATE_FILE } from '../os/files.js';
import { readRecord, serialize } from './format.js';
import { attemptFile } from './paths.js';

export function saveSignatures(key: string, attempt: number, signatures: Signature[]): void {
  if (signatures.length > 0)
    writeFileSync(attemptFile(key, attempt, 'signatures'), serialize({ signatures }), { mode: PRIVATE_FILE });
}

export function readSignatures(key: string, attempt: number): Signature[] {
  const isWhole = ({ signatures }: { signatures: Signature[] }): boolean =>
    signatures.every(({ length }) => length > 0);
  return bestEffort(() => readRecord(attemptFile(key, attempt, 'signatures'), key, isWhole))?.signatures ?? [];
}

/** Masks this process's credentials, and those that the task had. */
export function maskerFor(task: Task | undefined, env: NodeJS.ProcessEnv = process.env): Masker {
  return new Masker(secretForms(env), task ? signaturesOf(task) : []);
}

/** Those of all the task's attempts that have ended. */
export function signaturesOf({ key, attempts }: Task): Signature[] {
  return attempts.flatMap((_, index) => readSignatures(key, index + 1));
}
