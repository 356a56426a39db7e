import { resolve } from 'node:path';
import { adapterOf } from '../adapters/registry.js';
import { verdictOf, withAdvice } from '../adapters/verdict.js';
import type { Denial } from '../model/event.js';
import type { Failure } from '../model/failure.js';
import { MAX_LOG_BYTES } from '../model/limits.js';
import { isWithin } from '../model/path.js';
import type { Reading } from '../model/reading.js';
import { publishedIn } from '../model/remote.js';
import type { Request } from '../model/request.js';
import { isCommand, requestFor } from '../model/step.js';
import type { Attempt, Outcome, Running, Task } from '../model/task.js';
import { oneLine } from '../model/text.js';
import { priced, sumUsage, usageSince } from '../model/usage.js';
import { breachOf, LOG_TOO_LARGE } from '../model/watchdog.js';
import { KILLED_STATUS } from '../os/exit-file.js';
import { isDiskFull } from '../os/files.js';
import { stateHome } from '../store/paths.js';
import type { AttemptLog } from './attempt-log.js';
import { type Changes, findChanges } from './changes.js';
import { judgeAnswer } from './judge.js';

const NO_PULL = 'Nothing was changed, so there is no pull request';

export interface End {
  exitCode?: number;
  at: number;
  /** Whether a supervisor saw it happen. */
  watched: boolean;
  /** Running time, where it was measured. */
  durationMs?: number;
  warning?: string;
}

export interface Conclusion {
  attempt: Attempt;
  answer: string;
  at: number;
  changes: Changes;
  /** What the agent's own calls wrote, and those of its commands that may have written. */
  written: Set<string>;
  commands: Set<string>;
}

/** What came of an attempt whose processes have ended. It changes nothing, so any reader may ask. */
export async function conclude(task: Task, running: Running, log: AttemptLog, end: End): Promise<Conclusion> {
  log.measure();
  const isTooLarge = log.size > MAX_LOG_BYTES;
  const { reading } = isTooLarge ? log : log.readToEnd(running.stop ? undefined : end.exitCode);
  const { session, step } = running;
  const request = requestFor(task, step);
  const changes = step ? {} : await changesOf(task, reading, end);
  const answer = log.text();
  const stop: Running['stop'] = running.stop ?? (isTooLarge ? { phase: 'failed', failure: LOG_TOO_LARGE } : undefined);
  const stopped = stop && stop.phase !== 'lingering' ? stop : undefined;
  const claimed = isCommand(step)
    ? (stopped ?? (await import('./check-command.js')).checkOutcome(task, step, answer, end.exitCode))
    : await turnOutcome(request, stopped ?? verdictOf(reading, end), reading, end);
  const { warnings = [], ...judged } = await judgeAnswer(
    task,
    step,
    claimed,
    answer,
    blockedWrite(request, reading, changes.files),
  );
  const session_id =
    reading.started?.session_id ?? (session?.mode !== 'fork' && reading.answered ? session?.id : undefined);
  const gained = session && !session.totals ? undefined : usageSince(session?.totals, reading.totals);
  const isPublished = step === 'publish' && claimed.phase === 'completed';
  const pr_url = isPublished ? publishedIn(answer).pr_url : undefined;
  const attempt: Attempt = {
    step,
    agent: request.agent,
    cli: request.cli,
    model: reading.started?.model ?? request.options.model,
    ended_at: end.at,
    ...judged,
    pr_url,
    tree: running.tree,
    duration_ms: Math.max(0, Math.round(end.durationMs ?? end.at - running.started_at)),
    answered: reading.answered,
    answer_bytes: Buffer.byteLength(answer),
    exit_code: running.stop ? undefined : end.exitCode,
    session_id,
    usage: priced(sumUsage([{ ...gained, ...reading.usage }]), request.price, request.is_redirected),
    session_totals: reading.totals,
    changed_files: changes.files,
    neighbours: changes.neighbours,
    touched: changes.touched,
    unclaimed: changes.unclaimed,
    denied: reading.denied.map(shorten),
    warnings: [
      ...reading.warnings,
      ...warnings,
      end.warning ?? [],
      changes.warning ?? [],
      isPublished && !pr_url ? NO_PULL : [],
    ].flat(),
  };
  return { attempt, answer, at: end.at, changes, written: reading.written, commands: reading.writingCommands };
}

/** A worktree's changes are committed by its supervisor in a moment, so they are listed here only if needed. */
async function changesOf(task: Task, reading: Reading, end: End): Promise<Changes> {
  if (!task.worktree) return findChanges(task, reading, end.watched ? undefined : end.at);
  return end.watched && !reading.deniedWrite ? {} : (await import('./work.js')).peekAtWork(task, task.worktree);
}

/** The CLI's verdict, held against what we ask of a turn. */
async function turnOutcome(request: Request, claimed: Outcome, reading: Reading, end: End): Promise<Outcome> {
  if (claimed.phase === 'cancelled') return claimed;
  const failure = claimed.phase === 'failed' ? claimed.failure : breachOf(reading, request);
  return failure ? { phase: 'failed', failure: await explain(request, failure, end) } : claimed;
}

/** A CLI whose writes were all refused still reports success. */
function blockedWrite(request: Request, reading: Reading, changed: string[] | undefined): Failure | undefined {
  if (request.access === 'read' || !reading.deniedWrite) return undefined;
  // A note in the temporary folder is not the work. Outside git, only the agent's own calls can tell.
  const { cwd, options } = request;
  const isWork = (path: string): boolean =>
    [cwd, ...(options.add_dir ?? [])].some((folder) => isWithin(folder, resolve(cwd, path)));
  if ([...reading.written].some(isWork) || (changed?.length ?? reading.writingCommands.size) > 0) return undefined;
  const { tool, input, allow } = shorten(reading.deniedWrite);
  const detail = `A file write was denied and nothing was changed (${tool}: ${input})`;
  return { cause: 'permission', detail, action: `If it should write there: {resume} ${allow}` };
}

async function explain(request: Request, failure: Failure, { watched, exitCode }: End): Promise<Failure> {
  if (['lost', 'no_result', 'exit'].includes(failure.cause) && isDiskFull(stateHome())) {
    const detail = `The disk of ${stateHome()} is full, so the agent's output could not be kept. ${failure.detail}`;
    return { ...failure, detail, action: 'Free some space, then: {resume}' };
  }
  if (request.container && exitCode === KILLED_STATUS) {
    const detail = `It was killed, perhaps at its container's memory cap of ${request.container.memory}. ${failure.detail}`;
    return { ...failure, detail, action: 'Raise docker.memory in the config, then: {resume}' };
  }
  if (failure.cause === 'auth' && request.is_redirected) {
    const places = `in the env of the profile ${request.agent} or by --env NAME`;
    return {
      action: `Another server gets only the keys that are named ${places}. Check those, then: {resume}`,
      ...failure,
    };
  }
  const version =
    failure.cause === 'incompatible' && watched && !request.custom && !request.container
      ? await (await import('../os/ask.js')).askVersion(
          [request.executable, ...(request.leading_args ?? [])],
          process.env,
        )
      : undefined;
  return withAdvice(failure, await adapterOf(request), version);
}

function shorten(denial: Denial): Denial {
  return { ...denial, input: oneLine(denial.input ?? '', 120) || undefined };
}
