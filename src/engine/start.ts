import { existsSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { dirname, join } from 'node:path';
import type { Adapter } from '../adapters/adapter.js';
import { paragraphs } from '../adapters/arguments.js';
import { adapterOf } from '../adapters/registry.js';
import { StepFailure } from '../model/failure.js';
import type { Request } from '../model/request.js';
import { secretForms } from '../model/secrets.js';
import { signatureOf } from '../model/signature.js';
import { isCommand, requestFor } from '../model/step.js';
import { currentAttempt, type SessionStart, type Step, type Task } from '../model/task.js';
import { inWorktree } from '../model/worktree.js';
import { makeFolder, PRIVATE_FILE } from '../os/files.js';
import { type Launched, type LaunchSpec, launch, newMarker } from '../os/launch.js';
import { attemptFile, attemptFolder, exitFile } from '../store/paths.js';
import { saveSignatures } from '../store/signatures.js';
import type { AgentCommand } from './command.js';
import { buildCommand, enclosureFor } from './command.js';
import { envKeyOf, type GivenEnv } from './given-env.js';
import { inputFor } from './input.js';
import { NO_SESSION, sessionFor } from './session.js';

type Program = Pick<LaunchSpec, 'command' | 'cwd' | 'env' | 'engine'> & { stdin: string; session?: SessionStart };

/** Starts the next attempt's process, with its program still held at the gate. */
export async function launchAttempt(
  task: Task,
  step: Step | undefined,
  givenEnv: GivenEnv,
): Promise<Launched & Pick<Program, 'session'>> {
  const { key } = task;
  const [attempt, marker, request] = [currentAttempt(task), newMarker(), requestFor(task, step)];
  const launchPlace = { folder: attemptFolder(key, attempt), marker };
  if (!existsSync(request.cwd)) throw new Error(`The folder ${request.cwd} is gone`);
  const given = givenEnv[envKeyOf(request)] ?? {};
  const { stdin, session, ...program }: Program = isCommand(step)
    ? {
        ...(await (await import('./check-command.js')).checkCommand(task, step, given, launchPlace)),
        stdin: devNull,
      }
    : await agentProgram(task, step, request, given, launchPlace);
  makeFolder(attemptFolder(key, attempt));
  saveSignatures(key, attempt, secretForms(program.env).map(signatureOf));
  const [stdout, stderr] = [attemptFile(key, attempt, 'stdout'), attemptFile(key, attempt, 'stderr')];
  const files = { stdin, stdout, stderr, exit: exitFile(key, attempt, marker) };
  return { ...(await launch({ ...program, marker, files })), session };
}

async function agentProgram(
  task: Task,
  step: 'review' | undefined,
  request: Request,
  given: Record<string, string>,
  launchPlace: { folder: string; marker: string },
): Promise<Program> {
  const adapter = await adapterOf(request);
  // A reviewer has a new session each time, so that it judges the diff and not its memory of an earlier one.
  const session = await sessionFor(
    step ? { ...task, request, attempts: [], follows: undefined, team: undefined } : task,
    adapter.needsSessionId === true,
  );
  if (session === 'missing') throw new StepFailure(NO_SESSION);
  const [scratch, promptFile] = [
    attemptFile(task.key, currentAttempt(task), 'scratch'),
    attemptFile(task.key, currentAttempt(task), 'prompt'),
  ];
  const files = request.options.files?.flatMap((file) => {
    const found = [inWorktree(task.worktree, file), file].find(existsSync);
    // An earlier turn may have moved it.
    if (found || task.attempts.length > 0) return found ?? [];
    throw new StepFailure({ cause: 'setup', detail: `--files ${file} is gone`, action: 'Put it back, then: {resume}' });
  });
  const command = buildCommand(
    adapter,
    { ...request, options: { ...request.options, files } },
    { session, scratch, promptFile },
    given,
    await enclosureFor(task, { request, adapter, given, ...launchPlace }),
  );
  const quoted = files?.filter((file) => !adapter.attaches(file)) ?? [];
  const text = step
    ? await (await import('./review-input.js')).reviewInput(task, request)
    : inputFor(task, quoted, session, task.team && (await import('./team/errand.js')).errandOf(task, session));
  const input = paragraphs(command.beforePrompt, command.escapePrompt?.(text) ?? text, command.afterPrompt) ?? '';
  checkLength(input, adapter, request);
  makeFolder(dirname(promptFile));
  fillScratch(scratch, command, request);
  writeFileSync(promptFile, adapter.promptPrefix(input.slice(0, 16)) + input, { mode: PRIVATE_FILE });
  const stdin = command.ignoresStdin ? devNull : promptFile;
  return { command: command.command, cwd: request.cwd, env: command.env, engine: command.engine, stdin, session };
}

function checkLength(input: string, { maxPromptBytes }: Adapter, { agent }: Request): void {
  if (!maxPromptBytes || Buffer.byteLength(input) < maxPromptBytes) return;
  const detail = `${agent} reads only the first ${maxPromptBytes} bytes of a prompt, and this one has more`;
  throw new StepFailure({
    cause: 'incompatible',
    detail,
    action: 'Have it read the text from a file, or use another agent',
  });
}

function fillScratch(scratch: string, { files = {}, links = {} }: AgentCommand, { custom }: Request): void {
  if (!custom) makeFolder(scratch);
  for (const [name, content] of Object.entries(files)) {
    makeFolder(dirname(join(scratch, name)));
    writeFileSync(join(scratch, name), content, { mode: PRIVATE_FILE });
  }
  for (const [name, target] of Object.entries(links)) {
    for (const folder of [target, dirname(join(scratch, name))]) makeFolder(folder);
    // An attempt that was held at the gate is prepared again. Windows makes a junction without privileges.
    rmSync(join(scratch, name), { force: true });
    symlinkSync(target, join(scratch, name), 'junction');
  }
}
