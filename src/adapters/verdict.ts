import type { Failure } from '../model/failure.js';
import type { Reading } from '../model/reading.js';
import type { Outcome } from '../model/task.js';
import type { Adapter } from './adapter.js';
import { classifyStderr } from './classify.js';

export interface Ending {
  /** Left out if the processes vanished without a trace. */
  exitCode?: number;
  at: number;
}

/** A final success outranks earlier retries, a final error outranks exit 0, and no final event is no success. */
export function verdictOf(reading: Reading, ending: Ending): Outcome {
  const { final } = reading;
  if (final?.failure) return { phase: 'failed', failure: final.failure };
  if (final?.answer?.trim()) return { phase: 'completed' };
  const empty: Failure = { cause: 'no_result', detail: 'The CLI ended its turn without an answer' };
  return { phase: 'failed', failure: final ? empty : withoutFinalEvent(reading, ending) };
}

function withoutFinalEvent(reading: Reading, { exitCode, at }: Ending): Failure {
  if (reading.lastError) return reading.lastError;
  if (exitCode === undefined) {
    return { cause: 'lost', detail: "The agent's processes vanished and left no outcome (a kill, or a reboot)" };
  }
  if (reading.retries && !reading.retries.recovering) return reading.retries.last;
  const said = reading.stderr.length > 0 ? classifyStderr(reading.stderr.join('\n'), at) : undefined;
  // Once the model has answered, stderr may hold a tool's output.
  if (said && exitCode !== 0 && !reading.answered && (!reading.started || said.cause !== 'exit' || said.transient)) {
    return said;
  }
  const hasBegun = reading.started || reading.answered || exitCode === 0 || exitCode > 128;
  const detail = `The CLI exited with status ${exitCode} before its final event${said ? `: ${said.detail}` : ''}`;
  return { cause: hasBegun ? 'no_result' : 'exit', detail };
}

/** Adds what only the adapter knows: how to log in, and which version it was made for. */
export function withAdvice(failure: Failure, adapter: Adapter, installedVersion: string | undefined): Failure {
  if (failure.cause === 'auth') return { action: `${adapter.login}; then: {resume}`, ...failure };
  if (failure.cause !== 'incompatible' || !adapter.testedVersion) return failure;
  const { executable: name, testedVersion, install } = adapter;
  return {
    ...failure,
    detail: `${name} ${installedVersion ?? '(version unknown)'} refused its arguments; subagent-cli is tested with ${testedVersion}. ${failure.detail}`,
    action: `Check any --arg; or install the tested version (${install}@${testedVersion}), then: {resume}`,
  };
}
