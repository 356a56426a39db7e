import type { AgentEvent, ToolEvent } from '../../model/event.js';
import type { Failure } from '../../model/failure.js';
import type { Request } from '../../model/request.js';
import { sumUsage } from '../../model/usage.js';
import type { Read, StreamReader } from '../adapter.js';
import { classify } from '../classify.js';
import { type Json, numberOf, objectOf, parseObject, sessionIdOf, textOf } from '../json.js';
import { callOf, resultOf } from './items.js';

const RETRY = /^Reconnecting\.\.\. (?:\d+\/\d+ \((.*)\)$)?/s;
const REJECTED_PATCH = /^\S+ +ERROR codex_core::tools::router: error=(patch rejected: [^;]*)/;
/** Advice, and log lines: those may quote a tool's output or an MCP server's troubles. */
const ROUTINE_STDERR = /^(warning: |- To |Reading (prompt|additional input) from stdin|\d{4}-\S+Z +[A-Z]+ )/i;

export const read: Read = (request, now) => new CodexReader(request, now);

class CodexReader implements StreamReader {
  private readonly openCalls = new Set<string>();
  /** Commentary looks like the answer. The answer is the message that no tool call follows. */
  private answer?: string;

  constructor(
    private readonly request: Request,
    private readonly now: () => number,
  ) {}

  stdout(line: string): AgentEvent[] {
    const event = parseObject(line);
    switch (event.type) {
      case 'thread.started':
        return [{ type: 'started', session_id: sessionIdOf(event.thread_id) }];
      case 'item.started':
        return this.itemStarted(objectOf(event.item));
      case 'item.completed':
        return this.itemCompleted(objectOf(event.item));
      case 'error':
        return [this.error(textOf(event.message) ?? '')];
      case 'turn.completed':
        return [usageEvent(objectOf(event.usage)), { type: 'final', answer: this.answer }];
      case 'turn.failed':
        return [{ type: 'final', failure: this.failure(textOf(objectOf(event.error).message) ?? 'The turn failed') }];
      default:
        return [];
    }
  }

  stderr(line: string): AgentEvent[] {
    const rejection = REJECTED_PATCH.exec(line)?.[1];
    if (rejection) return [this.denied({ name: 'apply_patch', input: rejection }, true)];
    return ROUTINE_STDERR.test(line) ? [] : [{ type: 'stderr', text: line }];
  }

  private itemStarted(item: Json): AgentEvent[] {
    const call = callOf(item);
    if (!call) return [];
    this.answer = undefined;
    this.openCalls.add(call.id);
    return [call];
  }

  private itemCompleted(item: Json): AgentEvent[] {
    const text = textOf(item.text);
    if (item.type === 'agent_message' && text) {
      this.answer = text;
      return [{ type: 'text', text }];
    }
    if (item.type === 'reasoning') return [{ type: 'delta', text: '' }];
    // This leaves out items of type `error`, which are only ever warnings.
    const call = callOf(item);
    if (!call) return [];
    return [
      ...(this.openCalls.delete(call.id) ? [] : [call]),
      ...(item.status === 'declined' ? [this.denied(call, call.writes !== undefined)] : []),
      resultOf(item, call.id),
    ];
  }

  private error(message: string): AgentEvent {
    const retry = RETRY.exec(message);
    return { type: retry ? 'retry' : 'error', failure: this.failure(retry?.[1] ?? message) };
  }

  private failure(text: string): Failure {
    const failure = classify({ text, now: this.now() });
    // A custom provider's key may be one that we hold back as another vendor's.
    const missing = /^Missing environment variable: `(\w+)`/.exec(text)?.[1];
    return missing ? { ...failure, action: `Set ${missing}, then: {resume} --env ${missing}` } : failure;
  }

  private denied({ name, input }: Pick<ToolEvent, 'name' | 'input'>, write: boolean): AgentEvent {
    const allow = this.request.access === 'read' ? '--access edit' : write ? '--add-dir DIR' : '--access full';
    return { type: 'denied', denial: { tool: name, input, allow }, write };
  }
}

function usageEvent(usage: Json): AgentEvent {
  const totals = {
    input_tokens: numberOf(usage.input_tokens),
    cached_input_tokens: numberOf(usage.cached_input_tokens),
    output_tokens: numberOf(usage.output_tokens),
  };
  return { type: 'usage', totals: sumUsage([totals]) };
}
