import { appendFileSync } from 'node:fs';
import { AttemptLog } from '../engine/attempt-log.js';
import { keepsSessions } from '../model/request.js';
import { stepOf } from '../model/step.js';
import type { Task } from '../model/task.js';
import { PRIVATE_FILE } from '../os/files.js';
import { type Run, STREAMS } from '../queue/protocol.js';
import { attemptFile } from '../store/paths.js';
import { readAnswer } from '../store/tasks.js';
import type { Outbox } from './outbox.js';

const MAX_LOG_BYTES = 64 * 1024 * 1024;
const CUT = "Its log is cut at 64 MB. All of it is in the worker's state folder";

/** Copies a local task's attempts to an outbox, with this machine's credentials masked. */
export class Relay {
  private log?: AttemptLog;
  private done = 0;
  private readonly lines: string[][] = [[], []];

  constructor(private readonly outbox: Outbox) {}

  /** Returns the end of the job's last run if it has come, which is to be told together with its change. */
  async catchUp(task: Task): Promise<Run['ended']> {
    const { runs } = this.outbox.progress;
    for (; this.done < task.attempts.length + Number(task.state.phase === 'running'); this.done++) {
      const attempt = task.attempts[this.done];
      this.log ??= await this.open(task);
      while (!this.log.readSome(1)) this.write();
      if (attempt) this.log.readToEnd(attempt.exit_code);
      this.write();
      if (!attempt) break;
      const run = runs[this.done] as Run;
      const { outcome, model, duration_ms, answered, exit_code, session_id, usage, denied, warnings = [] } = attempt;
      const answer = attempt.answer_bytes > 0 ? readAnswer(task.key, this.done + 1, attempt.answer_bytes) : '';
      const all = run.bytes.some((size) => size >= MAX_LOG_BYTES) ? [...warnings, CUT] : warnings;
      const ended = {
        outcome,
        model,
        duration_ms,
        answered,
        exit_code,
        session_id,
        usage,
        denied,
        warnings: all,
        answer,
      };
      if (!run.is_setup || outcome.phase !== 'completed') return ended;
      [run.ended, this.log] = [ended, undefined];
    }
    return undefined;
  }

  private open(task: Task): Promise<AttemptLog> {
    const [attempt, { cli, custom }] = [this.done + 1, task.request];
    // Of a custom command, the submitter needs to know only that it is one, and whether it has sessions.
    const told = custom && {
      program: '',
      args: ['{session}'],
      resume_args: keepsSessions(task.request) ? [] : undefined,
    };
    this.outbox.progress.runs.push({ is_setup: stepOf(task, attempt) === 'setup', cli, custom: told, bytes: [0, 0] });
    this.outbox.logs.push(STREAMS.map((stream) => `${attemptFile(task.key, attempt, stream)}-masked`));
    return AttemptLog.open(task, attempt, {
      onLine: (line, stream) => this.lines[STREAMS.indexOf(stream)]?.push(line),
    });
  }

  private write(): void {
    const { bytes } = this.outbox.progress.runs[this.done] as Run;
    for (const [index, pending] of this.lines.entries()) {
      const [lines, file, size = 0] = [pending.splice(0), this.outbox.logs[this.done]?.[index], bytes[index]];
      if (lines.length === 0 || !file || size >= MAX_LOG_BYTES) continue;
      const text = Buffer.from(`${lines.join('\n')}\n`);
      appendFileSync(file, text, { mode: PRIVATE_FILE });
      bytes[index] = size + text.length;
    }
  }
}
