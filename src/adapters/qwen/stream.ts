import type { AgentEvent, ToolEvent } from '../../model/event.js';
import type { Failure } from '../../model/failure.js';
import type { Usage } from '../../model/usage.js';
import type { Read } from '../adapter.js';
import { classify } from '../classify.js';
import { type Json, objectOf, textOf } from '../json.js';
import { isFailedResult, MessagesReader, tookTokens } from '../messages/reader.js';
import { GUARD_REFUSAL } from '../messages/tools.js';
import { apiUsage } from '../messages/usage.js';
import { errorWithin, failureOf } from './errors.js';
import { TOOLS } from './tools.js';

const ROUTINE_STDERR = /^(Ripgrep not available|Warning: running headless|\W*SAFE MODE|Operation cancelled)/;
const ANNOUNCED_RETRY = /^Retrying in (\d+)s \(attempt [^)]*\): (.+)/;
/** The SDK's log, on stdout. */
const FAILED_REQUEST = /^\[log_\w+[^\]]*\] (?:connection (?:failed|timed out)|\w+ \S+ failed with status (\d+))/;
const DENIAL = new RegExp(
  `^(Qwen Code requires permission|This "\\w+" invocation was denied|.{0,200}${GUARD_REFUSAL})`,
  's',
);

const FAILURE_OF_EXIT_CODE = new Map<unknown, Failure>([
  [53, { cause: 'max_turns', detail: 'The CLI reached its maximum number of turns' }],
  [55, { cause: 'budget', detail: "The CLI reached its own settings' limit on time or tool calls" }],
]);

export const read: Read = (request, now) => new QwenReader(request, now);

class QwenReader extends MessagesReader {
  protected readonly tools = TOOLS;
  protected readonly cacheCounting = 'within';
  /** Why requests get a 429. The SDK's log has only the status. */
  private limit?: Failure;
  private modelText?: string;

  override stderr(line: string): AgentEvent[] {
    const [, seconds, message] = ANNOUNCED_RETRY.exec(line) ?? [];
    if (message) {
      const failure = failureOf(message, this.now());
      if (failure.cause === 'billing' || failure.cause === 'usage_limit') this.limit = failure;
      return [{ type: 'retry', failure, delay_ms: Number(seconds) * 1000 }];
    }
    if (/^Error: Session Id /.test(line)) return [{ type: 'error', failure: failureOf(line, this.now()) }];
    return ROUTINE_STDERR.test(line) ? [] : super.stderr(line);
  }

  end({ exitCode }: { exitCode?: number }): AgentEvent[] {
    const failure = FAILURE_OF_EXIT_CODE.get(exitCode);
    return failure ? [{ type: 'error', failure }] : [];
  }

  protected ownEvent(_: Json, line: string): AgentEvent[] {
    const [failed, status] = FAILED_REQUEST.exec(line) ?? [];
    if (!failed || line.endsWith('not retryable')) return [];
    const failure: Failure = status
      ? classify({ text: `The API answered ${status}`, status: Number(status), now: this.now() })
      : { cause: 'network', detail: 'The connection to the API failed, with no HTTP status' };
    return [{ type: 'retry', failure: (status === '429' && this.limit) || failure }];
  }

  /** An error's text is streamed too, as a message that starts and has one part. */
  protected override streamEvent(event: Json): AgentEvent[] {
    const isSuspect = event.type === 'message_start' || errorWithin(textOf(objectOf(event.delta).text) ?? '');
    return isSuspect ? [] : super.streamEvent(event);
  }

  /** After a signal it says only that it was cancelled, which would hide the error that it was retrying. */
  protected override result(event: Json): AgentEvent[] {
    const events = super.result(event);
    return event.terminal_reason === 'cancelled' ? events.filter(({ type }) => type !== 'final') : events;
  }

  protected failureInMessage(event: Json, text: string): Failure | undefined {
    const error = tookTokens(event) ? undefined : errorWithin(text);
    if (error) return failureOf(error, this.now());
    this.limit = undefined;
    this.modelText = text || this.modelText;
    return undefined;
  }

  protected failureInResult(event: Json): Failure | undefined {
    const answer = textOf(event.result);
    if (isFailedResult(event)) {
      const message = textOf(objectOf(event.error).message) ?? textOf(event.error) ?? answer;
      return failureOf(message ?? 'The CLI reported an error', this.now());
    }
    // Older versions report success with the error as the answer.
    const error = answer && answer.trim() !== this.modelText?.trim() ? errorWithin(answer) : undefined;
    return error ? failureOf(error, this.now()) : undefined;
  }

  protected usageInResult(event: Json): { totals?: Usage } {
    return { totals: apiUsage(event.usage, this.cacheCounting) };
  }

  protected wasDenied(_: ToolEvent, output: string): boolean {
    return DENIAL.test(output);
  }
}
