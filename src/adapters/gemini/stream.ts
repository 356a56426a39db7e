import type { AgentEvent, ToolEvent } from '../../model/event.js';
import type { Failure } from '../../model/failure.js';
import type { Request } from '../../model/request.js';
import { oneLine } from '../../model/text.js';
import { sumUsage, type Usage } from '../../model/usage.js';
import type { Read, StreamReader } from '../adapter.js';
import { type Json, numberOf, objectOf, parseObject, sessionIdOf, textOf } from '../json.js';
import { OpenCalls } from '../open-calls.js';
import { denialEvents, toolEvent } from './calls.js';
import { type ApiError, causeOfWording, failureOf, retryOf, statusOfExit } from './errors.js';

const ROUTINE_STDERR =
  /^(at |\[STARTUP]|Warning: (Basic terminal|256-color|True color)|Ripgrep is not available|YOLO mode is enabled|Loaded cached credentials|Error executing tool )/;
const API_ERROR = /^Error when talking to Gemini API .*?\.json (\w+): (?:.*?"code": ?([45]\d\d)\b)?/;
const BROWSER_LOGIN = /^[^{]{0,20}(Opening|Attempting to open) authentication page/;
/** It only warns of this, and then reports success with whatever the model said last. */
const STOPPED_LOOP = /^Loop detected/;
const AUTH_EXIT = 41;
const EXPIRED_LOGIN: Failure = { cause: 'auth', detail: 'The login is missing or has expired' };

/** Its tries are 5, 10 and 20 s apart, so a third would be a long wait for a server that was never reached. */
const UNREACHABLE_TRIES = 2;

export const read: Read = (request, now) => new GeminiReader(request, now);

class GeminiReader implements StreamReader {
  private readonly openCalls = new OpenCalls();
  private message = '';
  private hasStarted = false;
  private hasAnswered = false;
  private hasResult = false;
  private failedConnections = 0;
  private lastRetry?: Failure;
  /** From an `error` event, which the result does not repeat. */
  private complaint?: string;
  private resultError?: ApiError;
  private logged?: Omit<ApiError, 'text'>;
  private startFailure?: Failure;

  constructor(
    private readonly request: Request,
    private readonly now: () => number,
  ) {}

  stdout(line: string): AgentEvent[] {
    const event = parseObject(line);
    switch (event.type) {
      case 'init':
        this.hasStarted = true;
        return [{ type: 'started', session_id: sessionIdOf(event.session_id), model: textOf(event.model) }];
      case 'message':
        return event.role === 'assistant' ? this.delta(textOf(event.content) ?? '') : [];
      case 'tool_use':
        return this.toolUse(toolEvent(event));
      case 'tool_result':
        return this.toolResult(event);
      case 'error':
        return this.error(event);
      case 'result':
        return this.result(event);
      default:
        return !this.hasStarted && BROWSER_LOGIN.test(line) ? [{ type: 'final', failure: EXPIRED_LOGIN }] : [];
    }
  }

  stderr(line: string): AgentEvent[] {
    const retry = retryOf(line, this.now());
    if (retry) {
      this.lastRetry = retry.failure;
      this.failedConnections = retry.failure.cause === 'network' ? this.failedConnections + 1 : 0;
      const isUnreachable = this.failedConnections >= UNREACHABLE_TRIES && !this.hasAnswered && !this.hasResult;
      return isUnreachable ? [retry, { type: 'final', failure: retry.failure }] : [retry];
    }
    const [, type, status] = API_ERROR.exec(line) ?? [];
    if (type) this.logged = { type, status: Number(status) || undefined };
    if (ROUTINE_STDERR.test(line)) return [];
    if (!this.hasStarted && causeOfWording(line)) this.startFailure ??= failureOf({ text: line }, this.now());
    return [{ type: 'stderr', text: line }];
  }

  /** Only now is all the evidence in, since the two streams come in no fixed order. */
  end({ exitCode }: { exitCode?: number }): AgentEvent[] {
    if (this.resultError) {
      const { text, type } = this.resultError;
      // It was stopped while it kept trying, and its result tells only of the stop.
      const wasRetrying = type === 'FatalCancellationError' && !this.hasAnswered;
      if (wasRetrying && this.lastRetry) return [{ type: 'final', failure: this.lastRetry }];
      const status = statusOfExit(exitCode) ?? this.logged?.status;
      const isGeneric = type === undefined || type === 'Error' || type === 'unknown';
      const named = isGeneric ? this.logged?.type : type;
      const error = { text, status, type: exitCode === AUTH_EXIT ? 'FatalAuthenticationError' : named };
      return [{ type: 'final', failure: failureOf(error, this.now()) }];
    }
    const failure = this.startFailure ?? (exitCode === AUTH_EXIT ? EXPIRED_LOGIN : undefined);
    return failure && !this.hasStarted && !this.hasAnswered ? [{ type: 'error', failure }] : [];
  }

  private delta(text: string): AgentEvent[] {
    this.hasAnswered = true;
    this.complaint = undefined;
    this.message += text;
    return [{ type: 'delta', text }];
  }

  /** Nothing marks the end of a message but what follows it. */
  private endMessage(): AgentEvent[] {
    const text = this.message;
    this.message = '';
    return text ? [{ type: 'text', text }] : [];
  }

  private toolUse(call: ToolEvent): AgentEvent[] {
    this.hasAnswered = true;
    this.openCalls.add(call);
    return [...this.endMessage(), call];
  }

  private toolResult(event: Json): AgentEvent[] {
    const [id, error] = [textOf(event.tool_id) ?? '', objectOf(event.error)];
    const call = this.openCalls.close(id);
    const ok = event.status === 'success';
    return [
      ...this.endMessage(),
      ...(call && !ok ? denialEvents(call, error, this.request) : []),
      { type: 'tool_result', id, ok, output: textOf(event.output) ?? textOf(error.message) ?? '' },
    ];
  }

  private error({ severity, message }: Json): AgentEvent[] {
    const text = oneLine(textOf(message) ?? 'The CLI reported an error', 600);
    if (severity === 'warning' && !STOPPED_LOOP.test(text)) return [{ type: 'warning', message: text }];
    this.complaint = text;
    return [];
  }

  private result(event: Json): AgentEvent[] {
    this.hasResult = true;
    const [error, answer] = [objectOf(event.error), this.message];
    const events: AgentEvent[] = [...this.endMessage(), { type: 'usage', usage: usageOf(objectOf(event.stats)) }];
    const hasHitCap = /^Maximum session turns/.test(this.complaint ?? '');
    if (event.status === 'success' && !hasHitCap && !STOPPED_LOOP.test(this.complaint ?? '')) {
      this.resultError = undefined;
      return [...events, { type: 'final', answer }];
    }
    const text = textOf(error.message) ?? this.complaint ?? 'The CLI reported an error';
    this.resultError = { text, type: hasHitCap ? 'FatalTurnLimitedError' : textOf(error.type) };
    return [...events, { type: 'final', failure: failureOf(this.resultError, this.now()) }];
  }
}

/** `output_tokens` leaves out the model's thoughts, which are billed as output. The total has them. */
function usageOf(stats: Json): Usage | undefined {
  const [total = 0, input = 0, output = 0] = [stats.total_tokens, stats.input_tokens, stats.output_tokens].map(
    numberOf,
  );
  return sumUsage([
    {
      input_tokens: input,
      cached_input_tokens: numberOf(stats.cached),
      output_tokens: Math.max(output, total - input),
    },
  ]);
}
