import type { AgentEvent, Denial, ToolEvent } from '../../model/event.js';
import type { Failure } from '../../model/failure.js';
import type { Request } from '../../model/request.js';
import { oneLine } from '../../model/text.js';
import { sumUsage, type Usage } from '../../model/usage.js';
import type { Read, StreamReader } from '../adapter.js';
import { denialOf } from '../denial.js';
import { type Json, numberOf, objectOf, parseObject, sessionIdOf, textOf, textsOf } from '../json.js';
import { failureOfError, failureOfStop } from './errors.js';

const WRITING_KINDS = ['edit', 'delete', 'move'];
/** Some agents end their turn at the first refusal, with nothing or with this notice of their own. */
const GAVE_UP = /^\s*(Info: Operation cancelled by user\s*)?$/;
const MAX_MESSAGE_CHARS = 64 * 1024 * 1024;

/** Reads the bridge's lines, each an `AcpLine`. */
export const read: Read = (request, now) => new AcpReader(request, now);

class AcpReader implements StreamReader {
  /** What the agent has said since its last tool call. */
  private message = '';
  private messageId?: string;
  /** A call has ended since then, so any further text is a new message. */
  private isInterrupted = false;
  /** Set if the latest call was refused. */
  private refusal?: Denial;

  constructor(
    private readonly request: Request,
    private readonly now: () => number,
  ) {}

  stdout(line: string): AgentEvent[] {
    const event = parseObject(line);
    switch (event.type) {
      case 'session':
        return [
          {
            type: 'started',
            session_id: sessionIdOf(event.id),
            model: textOf(event.model),
            version: textOf(event.version),
          },
        ];
      case 'text':
        return this.hear(textOf(event.text) ?? '', textOf(event.message));
      case 'thought':
        return [{ type: 'delta', text: '' }];
      case 'call':
        this.refusal = undefined;
        return [...this.endMessage(), callOf(objectOf(event.call))];
      case 'denied':
        return [this.denied(callOf(objectOf(event.call)))];
      case 'result':
        this.isInterrupted = true;
        return [
          {
            type: 'tool_result',
            id: textOf(event.id) ?? '',
            ok: event.ok === true,
            output: textOf(event.output) ?? '',
          },
        ];
      case 'cost':
        return [{ type: 'usage', totals: sumUsage([{ cost_usd: numberOf(event.usd) }]) }];
      case 'stop':
        return this.stopped(event);
      case 'error':
        return [...this.endMessage(), { type: 'final', failure: failureOfError(event, this.now()) }];
      default:
        return [];
    }
  }

  stderr(line: string): AgentEvent[] {
    return [{ type: 'stderr', text: line }];
  }

  private hear(chunk: string, messageId: string | undefined): AgentEvent[] {
    const before = this.isInterrupted ? this.endMessage() : [];
    this.isInterrupted = false;
    if (this.message.length > MAX_MESSAGE_CHARS) return [];
    const text = this.message && messageId && this.messageId && messageId !== this.messageId ? `\n\n${chunk}` : chunk;
    this.message += text;
    this.messageId = messageId;
    return [...before, { type: 'delta', text }];
  }

  private endMessage(): AgentEvent[] {
    const text = this.message;
    this.message = '';
    return text.trim() ? [{ type: 'text', text }] : [];
  }

  private stopped({ reason, usage }: Json): AgentEvent[] {
    const answer = this.message;
    const failure = this.failureOf(reason);
    return [
      ...this.endMessage(),
      { type: 'usage', usage: usageOf(objectOf(usage)) },
      { type: 'final', answer, failure },
    ];
  }

  private failureOf(reason: unknown): Failure | undefined {
    if (this.message.length > MAX_MESSAGE_CHARS)
      return { cause: 'output_limit', detail: 'The answer is longer than 64 MB' };
    const gaveUp = reason === 'cancelled' || (reason === 'end_turn' && GAVE_UP.test(this.message));
    if (!this.refusal || !gaveUp) return failureOfStop(reason);
    const { tool, input = '', allow } = this.refusal;
    const detail = `The agent ended its turn when a call was denied (${tool}: ${oneLine(input, 120)})`;
    return { cause: 'permission', detail, action: `If it should be allowed: {resume} ${allow}` };
  }

  private denied(call: ToolEvent): AgentEvent {
    const event = denialOf(call, call.shell ? 'shell' : call.writes ? 'write' : 'harmless', this.request, undefined);
    this.refusal = event.denial;
    return event;
  }
}

function callOf(call: Json): ToolEvent {
  const [name, paths] = [textOf(call.kind) ?? 'other', textsOf(call.paths)];
  const tool = { type: 'tool', id: textOf(call.id) ?? '', name } as const;
  if (name === 'execute') return { ...tool, input: textOf(call.command) ?? textOf(call.title) ?? '', shell: true };
  const input = paths.join(', ') || (textOf(call.title) ?? '');
  return { ...tool, input, writes: WRITING_KINDS.includes(name) ? paths : undefined };
}

/** Agents differ in whether the input includes what was cached, and the output what was thought. The total tells. */
function usageOf(usage: Json): Usage | undefined {
  const count = (name: string): number => numberOf(usage[`${name}Tokens`]) ?? 0;
  const [cached, thought] = [count('cachedRead') + count('cachedWrite'), count('thought')];
  const rest =
    numberOf(usage.totalTokens) === undefined ? cached + thought : count('total') - count('input') - count('output');
  const cachedApart = rest >= cached && (rest !== thought || cached === thought) ? cached : 0;
  return sumUsage([
    {
      input_tokens: count('input') + cachedApart,
      cached_input_tokens: count('cachedRead'),
      output_tokens: count('output') + (rest - cachedApart >= thought ? thought : 0),
    },
  ]);
}
