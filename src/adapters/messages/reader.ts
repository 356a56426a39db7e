import type { AgentEvent, ToolEvent } from '../../model/event.js';
import type { Failure } from '../../model/failure.js';
import type { Request } from '../../model/request.js';
import { sumUsage, type Usage } from '../../model/usage.js';
import type { StreamReader } from '../adapter.js';
import { asText, type Json, listOf, objectOf, parseObject, sessionIdOf, textOf } from '../json.js';
import { OpenCalls } from '../open-calls.js';
import { denialEvent, toolEvent } from './calls.js';
import type { ToolNames } from './tools.js';
import { apiUsage, type CacheCounting } from './usage.js';

const MAX_REMEMBERED_DENIALS = 10_000;

/** Reads Claude Code's stream-json, which other CLIs have adopted. A subclass adds what one CLI does its own way. */
export abstract class MessagesReader implements StreamReader {
  private readonly openCalls = new OpenCalls();
  private readonly deniedCalls = new Set<string>();
  private hasSession = false;
  /** For an attempt that ends with no result. A message comes as one event per block, each with its usage. */
  private messagesUsage?: Usage;
  private lastMessageId?: unknown;
  private lastText = '';
  /** The start of an answer that hit the output limit. The CLI asks for the rest, and reports only that. */
  private cutOff = '';

  protected abstract readonly tools: ToolNames;
  protected abstract readonly cacheCounting: CacheCounting;

  constructor(
    protected readonly request: Request,
    protected readonly now: () => number,
  ) {}

  /** The failure, if this `assistant` event is the CLI's report of an error rather than the model's message. */
  protected abstract failureInMessage(event: Json, text: string): Failure | undefined;
  protected abstract failureInResult(event: Json): Failure | undefined;
  protected abstract usageInResult(event: Json): { usage?: Usage; totals?: Usage };
  /** Whether a call that failed with this output was refused. */
  protected abstract wasDenied(call: ToolEvent, output: string): boolean;
  /** For a line that is none of the common events. */
  protected abstract ownEvent(event: Json, line: string): AgentEvent[];

  stdout(line: string): AgentEvent[] {
    const event = parseObject(line);
    switch (event.type) {
      case 'stream_event':
        return event.parent_tool_use_id ? [] : this.streamEvent(objectOf(event.event));
      case 'assistant':
        return this.assistant(event);
      case 'user':
        return blocksOf(event).flatMap((block) => (block.type === 'tool_result' ? this.toolResult(block) : []));
      case 'result':
        return this.result(event);
      default:
        return event.type === 'system' && event.subtype === 'init' ? [this.started(event)] : this.ownEvent(event, line);
    }
  }

  stderr(line: string): AgentEvent[] {
    return [{ type: 'stderr', text: line }];
  }

  protected streamEvent({ type, delta }: Json): AgentEvent[] {
    if (type === 'message_delta' && objectOf(delta).stop_reason === 'max_tokens') this.expectRest();
    if (type !== 'message_start' && type !== 'content_block_delta') return [];
    return [{ type: 'delta', text: textOf(objectOf(delta).text) ?? '' }];
  }

  /** For an entry of `permission_denials`. */
  protected denyListed({ tool_use_id, tool_name, tool_input }: Json): AgentEvent[] {
    return this.deny(toolEvent(tool_use_id, tool_name, tool_input, this.tools));
  }

  /** The last text hit the output limit. */
  protected expectRest(): void {
    [this.cutOff, this.lastText] = [this.cutOff + this.lastText, ''];
  }

  protected started(event: Json): AgentEvent {
    const session_id = sessionIdOf(event.session_id);
    this.hasSession = session_id !== undefined;
    const version = textOf(event.claude_code_version) ?? textOf(event.qwen_code_version);
    return { type: 'started', session_id, model: textOf(event.model), version };
  }

  private assistant(event: Json): AgentEvent[] {
    const [isOwn, blocks] = [!event.parent_tool_use_id, blocksOf(event)];
    const failure = isOwn ? this.failureInMessage(event, textOfBlocks(blocks)) : undefined;
    if (failure) return [{ type: 'error', failure }];
    if (isOwn) this.lastText = textOfBlocks(blocks);
    if (isOwn && blocks.some(({ type }) => type === 'tool_use')) this.cutOff = '';
    const events = blocks.flatMap((block): AgentEvent[] => {
      if (block.type === 'text') return isOwn && textOf(block.text) ? [{ type: 'text', text: String(block.text) }] : [];
      if (block.type !== 'tool_use') return [];
      const call = toolEvent(block.id, block.name, block.input, this.tools);
      this.openCalls.add(call);
      return [call];
    });
    const { id, usage } = objectOf(event.message);
    const used = id === this.lastMessageId ? undefined : apiUsage(usage, this.cacheCounting);
    if (!used) return events;
    this.lastMessageId = id;
    this.messagesUsage = sumUsage([this.messagesUsage, used]);
    return [...events, { type: 'usage', usage: this.messagesUsage }];
  }

  private toolResult(block: Json): AgentEvent[] {
    const id = textOf(block.tool_use_id) ?? '';
    const call = this.openCalls.close(id);
    const output = textOf(block.content) ?? textOfBlocks(listOf(block.content).map(objectOf));
    const ok = block.is_error !== true;
    const denial = call && !ok && this.wasDenied(call, output) ? this.deny(call) : [];
    return [...denial, { type: 'tool_result', id, ok, output }];
  }

  private deny(call: ToolEvent): AgentEvent[] {
    if (call.id && this.deniedCalls.has(call.id)) return [];
    if (this.deniedCalls.size < MAX_REMEMBERED_DENIALS) this.deniedCalls.add(call.id);
    return [denialEvent(this.openCalls.get(call.id) ?? call, this.request, this.tools)];
  }

  private withCutOff(rest: string | undefined): string | undefined {
    // A CLI that did not ask for more reports the part that it has.
    return rest && this.lastText && !rest.startsWith(this.cutOff) ? this.cutOff + rest : rest;
  }

  protected result(event: Json): AgentEvent[] {
    const failure = this.failureInResult(event);
    const structured = event.structured_output ?? event.structured_result ?? undefined;
    // `asText` would leave a bare string unquoted, so the value goes in a list whose brackets are then cut off.
    const answer = structured === undefined ? this.withCutOff(textOf(event.result)) : asText([structured]).slice(1, -1);
    return [
      ...(this.hasSession || failure ? [] : [this.started(event)]),
      ...listOf(event.permission_denials).flatMap((call) => this.denyListed(objectOf(call))),
      { type: 'usage', ...this.usageInResult(event) },
      failure ? { type: 'final', failure } : { type: 'final', answer },
    ];
  }
}

/** `subtype` can stay "success" on an API error. */
export function isFailedResult(event: Json): boolean {
  return event.is_error === true || (textOf(event.subtype) ?? 'success') !== 'success';
}

/** A message that the CLI made up took no tokens. */
export function tookTokens(event: Json): boolean {
  const { input_tokens, output_tokens } = objectOf(objectOf(event.message).usage);
  return Boolean(input_tokens || output_tokens);
}

function blocksOf(event: Json): Json[] {
  return listOf(objectOf(event.message).content).map(objectOf);
}

function textOfBlocks(blocks: Json[]): string {
  return blocks.flatMap((block) => textOf(block.text) ?? []).join('\n');
}
