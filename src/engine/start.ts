import { rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { dirname, join } from 'node:path';
import type { Adapter } from '../adapters/adapter.js';
import { paragraphs } from '../adapters/arguments.js';
import { secretForms } from '../model/secrets.js';
import { signatureOf } from '../model/signature.js';
import { currentAttempt, type Session, type Task } from '../model/task.js';
import { makeFolder, PRIVATE_FILE } from '../os/files.js';
import { type Launched, launch, newMarker } from '../os/launch.js';
import { attemptFile, exitFile } from '../store/paths.js';
import { saveSignatures } from '../store/signatures.js';
import { buildCommand } from './command.js';
import type { GivenEnv } from './given-env.js';
import { inputFor } from './input.js';

/** Starts the next attempt's process, with the agent still held at the gate. */
export function launchAttempt(
  task: Task,
  adapter: Adapter,
  session: Session | undefined,
  givenEnv: GivenEnv,
): Promise<Launched> {
  const { key, request } = task;
  const [attempt, marker] = [currentAttempt(task), newMarker()];
  if (!statSync(request.cwd, { throwIfNoEntry: false })) throw new Error(`The folder ${request.cwd} is gone`);
  const [scratch, promptFile] = [attemptFile(key, attempt, 'scratch'), attemptFile(key, attempt, 'prompt')];
  makeFolder(scratch);
  const command = buildCommand(adapter, request, { session, scratch, promptFile }, givenEnv[request.agent] ?? {});
  for (const [name, content] of Object.entries(command.files ?? {})) {
    makeFolder(dirname(join(scratch, name)));
    writeFileSync(join(scratch, name), content, { mode: PRIVATE_FILE });
  }
  for (const [name, target] of Object.entries(command.links ?? {})) {
    for (const folder of [target, dirname(join(scratch, name))]) makeFolder(folder);
    // An attempt that was held at the gate is prepared again. Windows makes a junction without privileges.
    rmSync(join(scratch, name), { force: true });
    symlinkSync(target, join(scratch, name), 'junction');
  }
  saveSignatures(key, attempt, secretForms(command.env).map(signatureOf));
  const input = paragraphs(command.beforePrompt, inputFor(task, adapter, session), command.afterPrompt) ?? '';
  writeFileSync(promptFile, adapter.promptPrefix(input.slice(0, 16)) + input, { mode: PRIVATE_FILE });
  const files = {
    stdin: command.ignoresStdin ? devNull : promptFile,
    stdout: attemptFile(key, attempt, 'stdout'),
    stderr: attemptFile(key, attempt, 'stderr'),
    exit: exitFile(key, attempt, marker),
  };
  return launch({ command: command.command, cwd: request.cwd, env: command.env, marker, files });
}
