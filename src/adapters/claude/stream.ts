import type { AgentEvent, ToolEvent } from '../../model/event.js';
import type { Failure } from '../../model/failure.js';
import { sumUsage, type Usage } from '../../model/usage.js';
import type { Read } from '../adapter.js';
import { type Json, numberOf, objectOf, textOf } from '../json.js';
import { isFailedResult, MessagesReader } from '../messages/reader.js';
import { apiUsage, modelsUsage } from '../messages/usage.js';
import { isoTime } from '../reset-time.js';
import { failureOf, type Rejection, retryFailureOf, rootRefusal } from './errors.js';
import { TOOLS } from './tools.js';

const ROUTINE_STDERR = /^Ignoring \d+ permissions\./;

export const read: Read = (request, now) => new ClaudeReader(request, now);

class ClaudeReader extends MessagesReader {
  protected readonly tools = TOOLS;
  protected readonly cacheCounting = 'apart';
  private rejection?: Rejection;
  private apiError?: Json;
  private resultsUsage?: Usage;

  override stderr(line: string): AgentEvent[] {
    const failure = rootRefusal(line);
    if (failure) return [{ type: 'error', failure }];
    return ROUTINE_STDERR.test(line) ? [] : super.stderr(line);
  }

  protected ownEvent(event: Json): AgentEvent[] {
    if (event.type === 'rate_limit_event') this.noteRateLimit(objectOf(event.rate_limit_info));
    if (event.type !== 'system') return [];
    if (event.subtype === 'permission_denied') return this.denyListed(event);
    if (event.subtype !== 'api_retry') return [];
    const failure = retryFailureOf(event, this.rejection, this.now());
    return [{ type: 'retry', failure, delay_ms: numberOf(event.retry_delay_ms) }];
  }

  protected failureInMessage(event: Json, text: string): Failure | undefined {
    const isError = event.is_api_error_message === true || textOf(event.error);
    this.apiError = isError ? { ...event, result: text } : undefined;
    if (!isError) this.rejection = undefined;
    return this.apiError && failureOf(this.apiError, this.rejection, this.now());
  }

  protected failureInResult(event: Json): Failure | undefined {
    return isFailedResult(event) ? failureOf({ ...this.apiError, ...event }, this.rejection, this.now()) : undefined;
  }

  /** The figures per model count the CLI's own sub-agents, which `usage` leaves out. */
  protected usageInResult(event: Json): { usage?: Usage; totals?: Usage } {
    const all = modelsUsage(event.model_usage_since_last_result, this.cacheCounting);
    const main = apiUsage(event.usage, this.cacheCounting);
    const larger = (all?.input_tokens ?? 0) > (main?.input_tokens ?? 0) ? all : main;
    this.resultsUsage = sumUsage([this.resultsUsage, larger]);
    return { usage: this.resultsUsage, totals: sumUsage([{ cost_usd: numberOf(event.total_cost_usd) }]) };
  }

  /** The CLI does not count calls to the tools that `read` took away. */
  protected wasDenied({ name }: ToolEvent): boolean {
    return this.request.access === 'read' && [...TOOLS.writing, ...TOOLS.shell].includes(name);
  }

  /** `allowed_warning` is healthy, and so is a rejection while paid extra usage takes over. */
  private noteRateLimit({ status, isUsingOverage, resetsAt }: Json): void {
    const isRejected = status === 'rejected' && isUsingOverage !== true;
    this.rejection = isRejected ? { reset_at: isoTime((numberOf(resetsAt) ?? Number.NaN) * 1000) } : undefined;
  }
}
