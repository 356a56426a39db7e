import { join } from 'node:path';
import stripAnsi from 'strip-ansi';
import { REPORT_FILE, type StreamReader } from '../adapters/adapter.js';
import { loadReader } from '../adapters/readers.js';
import type { AgentEvent } from '../model/event.js';
import { absorb, newReading, type Reading, textSoFar } from '../model/reading.js';
import { Masker, secretForms } from '../model/secrets.js';
import { isCommand, requestFor, stepOf } from '../model/step.js';
import type { Task } from '../model/task.js';
import { oneLine } from '../model/text.js';
import { readText } from '../os/files.js';
import { Tail } from '../os/tail.js';
import { attemptFile } from '../store/paths.js';
import { readSignatures } from '../store/signatures.js';
import type { GivenEnv } from './given-env.js';

type Stream = 'stdout' | 'stderr';

const CHUNKS_PER_TURN = 16;

export interface LogOptions {
  /** Stamps events for the watchdog. */
  clock?: () => number;
  /** The supervisor has these, which spares it the search by signature. */
  givenEnv?: GivenEnv;
  /** Where to begin in stdout; stderr is then left out. */
  from?: number;
  onEvent?(event: AgentEvent): void;
  /** Takes the lines in the adapter's place. */
  onLine?(line: string, stream: Stream): void;
}

/** An attempt's raw output, masked and read through its adapter. Replaying it equals watching it. */
export class AttemptLog {
  readonly reading: Reading = newReading();
  private readonly tails: Tail[];
  private readonly reader: StreamReader;
  private readonly masker: Masker;

  static async open(task: Task, attempt: number, options: LogOptions = {}): Promise<AttemptLog> {
    const step = stepOf(task, attempt);
    const request = requestFor(task, step);
    const read = isCommand(step)
      ? (await import('../adapters/custom/check.js')).read
      : await loadReader(task.attempts[attempt - 1]?.cli ?? request.cli);
    return new AttemptLog(task, attempt, options, (now) => read(request, now));
  }

  private constructor(
    private readonly task: Task,
    private readonly attempt: number,
    private readonly options: LogOptions,
    read: (now: () => number) => StreamReader,
  ) {
    const known = [process.env, ...Object.values(options.givenEnv ?? {})].flatMap(secretForms);
    this.masker = new Masker(known, readSignatures(task.key, attempt));
    const reader = read(() => this.modifiedAt);
    this.reader = reader;
    const readStderr = (line: string): AgentEvent[] => reader.stderr(oneLine(stripAnsi(line.slice(0, 8000)), 1000));
    this.tails = [this.tail('stdout', (line) => reader.stdout(line))];
    if (options.from === undefined) this.tails.push(this.tail('stderr', readStderr));
  }

  get size(): number {
    return this.tails.reduce((sum, { size }) => sum + size, 0);
  }

  get modifiedAt(): number {
    return Math.max(...this.tails.map(({ modifiedAt }) => modifiedAt));
  }

  measure(): void {
    for (const tail of this.tails) tail.measure();
  }

  /** Reads up to a few megabytes, so that timers get their turn, and says whether that was all. */
  readSome(chunks: number = CHUNKS_PER_TURN): boolean {
    this.measure();
    for (let chunk = 0; chunk < chunks; chunk++) {
      if (!this.tails.map((tail) => tail.read()).includes(true)) return true;
    }
    return false;
  }

  readAll(): this {
    while (!this.readSome());
    return this;
  }

  /** For an attempt that has ended: also takes a last line that has no line break. Call it once. */
  readToEnd(exitCode: number | undefined): this {
    this.readAll();
    for (const tail of this.tails) tail.flush();
    const report = this.reader.end && readText(join(attemptFile(this.task.key, this.attempt, 'scratch'), REPORT_FILE));
    for (const event of this.reader.end?.({ exitCode, report }) ?? []) this.take(event);
    return this;
  }

  /** The answer, or the latest text. That may be put together from several lines, so it is masked again. */
  text(): string {
    const text = this.masker.mask(textSoFar(this.reading));
    const isArriving = !this.reading.final && this.reading.arrivingText !== '';
    // The last word may be the first half of a credential.
    return isArriving && this.masker.hasSecrets ? text.slice(0, -200) + text.slice(-200).replace(/\S{8,}$/, '') : text;
  }

  private tail(stream: Stream, interpret: (line: string) => AgentEvent[]): Tail {
    const sink = {
      lines: (bytes: Buffer): void => {
        for (const line of this.masker.mask(bytes.toString()).replace(/\n$/, '').split('\n')) {
          // In a plain-text answer, blank lines count.
          if (stream === 'stderr' && line.trim() === '') continue;
          if (this.options.onLine) this.options.onLine(line, stream);
          else for (const event of interpret(line)) this.take(event);
        }
      },
      skipped: (bytes: number): void =>
        this.take({ type: 'warning', message: `A line of ${bytes} bytes on ${stream} is past 64 MB and was skipped` }),
    };
    return new Tail(attemptFile(this.task.key, this.attempt, stream), sink, this.options.from);
  }

  private take(event: AgentEvent): void {
    const isTimed = event.type === 'retry' || event.type === 'final';
    absorb(this.reading, event, (isTimed && this.options.clock?.()) || 0);
    this.options.onEvent?.(event.type === 'text' ? { ...event, text: this.masker.mask(event.text) } : event);
  }
}
