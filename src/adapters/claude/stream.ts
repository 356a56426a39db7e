import type { AgentEvent, ToolEvent } from '../../model/event.js';
import type { Request } from '../../model/task.js';
import { sumUsage, type Usage } from '../../model/usage.js';
import type { Read, StreamReader } from '../adapter.js';
import { type Json, listOf, numberOf, objectOf, parseObject, sessionIdOf, textOf } from '../json.js';
import { isoTime } from '../reset-time.js';
import { denialEvent, toolEvent } from './calls.js';
import { failureOf, type Rejection, retryFailureOf, rootRefusal } from './errors.js';
import { SHELL_TOOLS, WRITING_TOOLS } from './tools.js';
import { apiUsage, resultUsage } from './usage.js';

const ROUTINE_STDERR = /^Ignoring \d+ permissions\./;

export const read: Read = (request, now) => new ClaudeReader(request, now);

class ClaudeReader implements StreamReader {
  private readonly openCalls = new Map<string, ToolEvent>();
  private readonly deniedCalls = new Set<string>();
  private hasSession = false;
  private rejection?: Rejection;
  private apiError?: Json;
  private resultsUsage?: Usage;
  /** For an attempt that ends with no result. A message comes as one event per block, each with its usage. */
  private messagesUsage?: Usage;
  private lastMessageId?: unknown;

  constructor(
    private readonly request: Request,
    private readonly now: () => number,
  ) {}

  stdout(line: string): AgentEvent[] {
    const event = parseObject(line);
    switch (event.type) {
      case 'stream_event':
        return this.delta(event);
      case 'system':
        return this.system(event);
      case 'assistant':
        return this.assistant(event);
      case 'user':
        return blocksOf(event).flatMap((block) => (block.type === 'tool_result' ? this.toolResult(block) : []));
      case 'rate_limit_event':
        return this.rateLimit(objectOf(event.rate_limit_info));
      case 'result':
        return this.result(event);
      default:
        return [];
    }
  }

  stderr(line: string): AgentEvent[] {
    const failure = rootRefusal(line);
    if (failure) return [{ type: 'error', failure }];
    return ROUTINE_STDERR.test(line) ? [] : [{ type: 'stderr', text: line }];
  }

  private delta(event: Json): AgentEvent[] {
    const { type, delta } = objectOf(event.event);
    if ((type !== 'message_start' && type !== 'content_block_delta') || event.parent_tool_use_id) return [];
    return [{ type: 'delta', text: textOf(objectOf(delta).text) ?? '' }];
  }

  private system(event: Json): AgentEvent[] {
    switch (event.subtype) {
      case 'init':
        return [this.started(event)];
      case 'api_retry': {
        const failure = retryFailureOf(event, this.rejection, this.now());
        return [{ type: 'retry', failure, delay_ms: numberOf(event.retry_delay_ms) }];
      }
      case 'permission_denied':
        return this.deny(toolEvent(event.tool_use_id, event.tool_name, undefined));
      default:
        return [];
    }
  }

  private started(event: Json): AgentEvent {
    const session_id = sessionIdOf(event.session_id);
    this.hasSession = session_id !== undefined;
    return { type: 'started', session_id, model: textOf(event.model), version: textOf(event.claude_code_version) };
  }

  private assistant(event: Json): AgentEvent[] {
    const isOwn = !event.parent_tool_use_id;
    if (event.is_api_error_message === true || textOf(event.error)) {
      if (!isOwn) return [];
      this.apiError = { ...event, result: textOfBlocks(blocksOf(event)) };
      return [{ type: 'error', failure: failureOf(this.apiError, this.rejection, this.now()) }];
    }
    this.apiError = undefined;
    this.rejection = undefined;
    const events = blocksOf(event).flatMap((block): AgentEvent[] => {
      if (block.type === 'text') return isOwn && textOf(block.text) ? [{ type: 'text', text: String(block.text) }] : [];
      if (block.type !== 'tool_use') return [];
      const call = toolEvent(block.id, block.name, block.input);
      this.openCalls.set(call.id, call);
      return [call];
    });
    const { id, usage } = objectOf(event.message);
    if (id === this.lastMessageId || !usage) return events;
    this.lastMessageId = id;
    this.messagesUsage = sumUsage([this.messagesUsage, apiUsage(usage)]);
    return [...events, { type: 'usage', usage: this.messagesUsage }];
  }

  private toolResult(block: Json): AgentEvent[] {
    const id = textOf(block.tool_use_id) ?? '';
    const call = this.openCalls.get(id);
    const ok = block.is_error !== true;
    // The CLI does not count calls to the tools that `read` took away.
    const wasRemoved = this.request.access === 'read' && [...WRITING_TOOLS, ...SHELL_TOOLS].includes(call?.name ?? '');
    const denial = call && !ok && wasRemoved ? this.deny(call) : [];
    this.openCalls.delete(id);
    const output = textOf(block.content) ?? textOfBlocks(listOf(block.content).map(objectOf));
    return [...denial, { type: 'tool_result', id, ok, output }];
  }

  private deny(call: ToolEvent): AgentEvent[] {
    if (call.id && this.deniedCalls.has(call.id)) return [];
    this.deniedCalls.add(call.id);
    return [denialEvent(this.openCalls.get(call.id) ?? call, this.request)];
  }

  /** `allowed_warning` is healthy, and so is a rejection while paid extra usage takes over. */
  private rateLimit({ status, isUsingOverage, resetsAt }: Json): AgentEvent[] {
    const isRejected = status === 'rejected' && isUsingOverage !== true;
    this.rejection = isRejected ? { reset_at: isoTime((numberOf(resetsAt) ?? Number.NaN) * 1000) } : undefined;
    return [];
  }

  private result(event: Json): AgentEvent[] {
    this.resultsUsage = sumUsage([this.resultsUsage, resultUsage(event)]);
    const denials = listOf(event.permission_denials)
      .map(objectOf)
      .flatMap((call) => this.deny(toolEvent(call.tool_use_id, call.tool_name, call.tool_input)));
    // `subtype` stays "success" on an API error.
    const hasFailed = event.is_error === true || (textOf(event.subtype) ?? 'success') !== 'success';
    return [
      ...(this.hasSession || hasFailed ? [] : [this.started(event)]),
      ...denials,
      { type: 'usage', usage: this.resultsUsage, totals: sumUsage([{ cost_usd: numberOf(event.total_cost_usd) }]) },
      hasFailed
        ? { type: 'final', failure: failureOf({ ...this.apiError, ...event }, this.rejection, this.now()) }
        : { type: 'final', answer: textOf(event.result) },
    ];
  }
}

function blocksOf(event: Json): Json[] {
  return listOf(objectOf(event.message).content).map(objectOf);
}

function textOfBlocks(blocks: Json[]): string {
  return blocks.flatMap((block) => textOf(block.text) ?? []).join('\n');
}
