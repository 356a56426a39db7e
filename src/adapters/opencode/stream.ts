import type { AgentEvent } from '../../model/event.js';
import type { Failure } from '../../model/failure.js';
import type { Request } from '../../model/request.js';
import { sumUsage, type Usage } from '../../model/usage.js';
import type { Read, StreamReader } from '../adapter.js';
import { type Json, numberOf, objectOf, parseObject, sessionIdOf, textOf } from '../json.js';
import { isoTime } from '../reset-time.js';
import { callEvents } from './calls.js';
import { failureOfError, failureOfText } from './errors.js';
import { parseLogLine } from './log.js';
import { SIGNS } from './signs.js';

const ROUTINE_STDERR = /^! +permission requested: |^(Performing one time )?database migration|^sqlite-migration/i;
/** Its own waits are shorter, so a longer one is the server's `Retry-After`. */
const LONGEST_BACKOFF_MS = 60_000;

export const read: Read = (request, now) => new OpencodeReader(request, now);

class OpencodeReader implements StreamReader {
  private session?: string;
  private idleSession?: string;
  private usage?: Usage;
  private step = { text: '', calledTools: false, reason: undefined as string | undefined };
  /** When the model last got something through, on the CLI's clock. */
  private progressAt = 0;
  private lastRetry?: { failure: Failure; at: number };
  /** An "unexpected" error is explained only in the log, under its `ref`. Either half may be read first. */
  private unexplained?: string;
  private explanation?: { ref: string; failure: Failure };
  private lastFailure?: Failure;
  private failedConnections = 0;
  private hasFailed = false;
  private hasPrintedHelp = false;

  constructor(
    private readonly request: Request,
    private readonly now: () => number,
  ) {}

  stdout(line: string): AgentEvent[] {
    const event = parseObject(line);
    return [...this.started(event.sessionID), ...this.interpret(event, objectOf(event.part))];
  }

  stderr(line: string): AgentEvent[] {
    if (line.startsWith(SIGNS.wait)) return this.waiting(parseObject(line.slice(SIGNS.wait.length)));
    if (line.startsWith(SIGNS.idle)) {
      this.idleSession = line.slice(SIGNS.idle.length);
      return this.answerIfIdle();
    }
    const fields = parseLogLine(line);
    if (fields) return this.logged(fields);
    // It answers an unknown flag with its help, and no word on why.
    this.hasPrintedHelp ||= line.startsWith('opencode run [message');
    return ROUTINE_STDERR.test(line) || this.hasPrintedHelp ? [] : [{ type: 'stderr', text: line }];
  }

  /** There is no final event, and a step that stops may be a summary after which the work goes on. */
  end({ exitCode = 0 }: { exitCode?: number }): AgentEvent[] {
    if (this.hasPrintedHelp && !this.session) {
      return [{ type: 'final', failure: { cause: 'incompatible', detail: 'It printed its help in place of running' } }];
    }
    const { text, calledTools, reason } = this.step;
    const isMidWork = calledTools || !reason || reason === 'tool-calls';
    const hasCrashed = exitCode > 128 || (exitCode !== 0 && reason !== 'stop');
    if (this.hasFailed || isMidWork || hasCrashed) return [];
    if (reason === 'error' || reason === 'content-filter') {
      return [{ type: 'final', failure: { cause: 'no_result', detail: `The model's answer was ended by: ${reason}` } }];
    }
    const cutShort: AgentEvent = { type: 'warning', message: "The answer was cut short at the model's output limit" };
    return [...(reason === 'length' ? [cutShort] : []), { type: 'final', answer: text }];
  }

  /** Our plugin tells when the work is over, so that a CLI which then hangs is not waited for. */
  private answerIfIdle(): AgentEvent[] {
    return this.session && this.session === this.idleSession ? this.end({}).filter(({ type }) => type === 'final') : [];
  }

  private started(id: unknown): AgentEvent[] {
    if (this.session) return [];
    this.session = sessionIdOf(id);
    return this.session ? [{ type: 'started', session_id: this.session }] : [];
  }

  private interpret(event: Json, part: Json): AgentEvent[] {
    switch (event.type) {
      case 'step_start':
        this.step = { text: '', calledTools: false, reason: undefined };
        this.hasFailed = false;
        return [{ type: 'turn' }, { type: 'delta', text: '' }];
      case 'text':
        this.progressAt = numberOf(event.timestamp) ?? 0;
        return this.said(textOf(part.text) ?? '');
      case 'tool_use':
        this.progressAt = numberOf(event.timestamp) ?? 0;
        // A provider's own tool, such as its search, runs within the step that answers.
        this.step.calledTools ||= !objectOf(part.metadata).providerExecuted;
        return callEvents(part, this.request);
      case 'step_finish':
        this.step.reason = textOf(part.reason) ?? 'stop';
        this.usage = sumUsage([this.usage, usageOf(part)]);
        return [{ type: 'usage', usage: this.usage }, ...this.answerIfIdle()];
      case 'error':
        return [this.failed(textOf(event.error) ? { message: event.error } : objectOf(event.error ?? event))];
      default:
        return [];
    }
  }

  private said(text: string): AgentEvent[] {
    if (text.trim() === '') return [];
    this.step.text = this.step.text && !this.step.reason ? `${this.step.text}\n\n${text}` : text;
    return [{ type: 'text', text }];
  }

  private failed(error: Json): AgentEvent {
    const wasExplained = this.hasFailed && !this.unexplained;
    this.hasFailed = true;
    const ref = textOf(objectOf(error.data).ref);
    const known = ref && (wasExplained ? this.lastFailure : this.explanation?.ref === ref && this.explanation.failure);
    this.unexplained = known ? undefined : ref;
    this.lastFailure = known || failureOfError(error, this.now());
    // After an overflow it sums the session up and goes on.
    return { type: error.name === 'ContextOverflowError' ? 'error' : 'final', failure: this.lastFailure };
  }

  private logged(fields: Map<string, string>): AgentEvent[] {
    const text = fields.get('error.error') ?? fields.get('error') ?? fields.get('message') ?? '';
    const ref = fields.get('ref');
    if (ref) {
      const failure = failureOfText(text, this.now());
      this.explanation = { ref, failure };
      return ref === this.unexplained ? [{ type: 'final', failure }] : [];
    }
    if (fields.get('message') !== 'stream error' || fields.get('small') === 'true') return [];
    const failure = failureOfText(text.replace(/^AI_APICallError: /, ''), this.now());
    // The log has no status, and what is tried again without a telling word is nearly always a 5xx.
    if (failure.cause === 'exit') failure.cause = 'server';
    this.lastRetry = { failure, at: Date.parse(fields.get('timestamp') ?? '') };
    const started = fields.get('mode') === 'subagent' ? [] : this.started(fields.get('session.id'));
    return this.lastRetry.at < this.progressAt
      ? started
      : [...started, { type: 'retry', failure, delay_ms: this.backoff(failure) }];
  }

  /** Without a response to tell it otherwise, it waits 2 s, and then twice as long each time. */
  private backoff({ cause }: Failure): number | undefined {
    this.failedConnections = cause === 'network' && this.progressAt === 0 ? this.failedConnections + 1 : 0;
    return this.failedConnections > 0 ? Math.min(1000 * 2 ** this.failedConnections, 30_000) : undefined;
  }

  private waiting({ until, message }: Json): AgentEvent[] {
    if (!this.lastRetry || this.lastRetry.at < this.progressAt) return [];
    const delay_ms = (numberOf(until) ?? 0) - this.lastRetry.at;
    const worded = failureOfText(textOf(message) ?? '', this.now());
    const failure = worded.cause === 'usage_limit' ? worded : this.lastRetry.failure;
    if (failure !== worded && !(delay_ms > LONGEST_BACKOFF_MS)) return [];
    const cause = failure.cause === 'server' && worded.cause === 'exit' ? 'rate_limit' : failure.cause;
    const reset_at = delay_ms > LONGEST_BACKOFF_MS ? isoTime(numberOf(until)) : failure.reset_at;
    return [{ type: 'retry', failure: { ...failure, cause, reset_at }, delay_ms }];
  }
}

function usageOf({ tokens, cost }: Json): Usage {
  const { input, output, reasoning, cache } = objectOf(tokens);
  const { read: cached, write: stored } = objectOf(cache);
  const sum = (...counts: unknown[]): number => counts.reduce((all: number, count) => all + (numberOf(count) ?? 0), 0);
  return {
    input_tokens: sum(input, cached, stored),
    cached_input_tokens: sum(cached),
    output_tokens: sum(output, reasoning),
    cost_usd: sum(cost),
  };
}
