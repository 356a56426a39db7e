import { CLIENT_METHODS } from '@agentclientprotocol/sdk';
import type { AcpCall, AcpLine, AcpSpec } from '../adapters/acp/spec.js';
import { type Json, numberOf, objectOf, textOf } from '../adapters/json.js';
import { outputOf, updatedCall } from './calls.js';
import type { Handlers } from './connection.js';
import { decide } from './permissions.js';

/** Takes what the agent sends, answers its questions, and reports what belongs to our turn. */
export class Turn implements Handlers {
  /** When the agent last sent an update. */
  heardAt = 0;
  /** Set while the prompt is out. Whatever comes before is a session's history. */
  private sessionId?: string;
  private readonly open = new Map<string, AcpCall>();
  private readonly announced = new Set<string>();

  constructor(
    private readonly spec: AcpSpec,
    private readonly emit: (line: AcpLine) => void,
  ) {}

  begin(sessionId: string): void {
    this.sessionId = sessionId;
  }

  end(): void {
    for (const call of this.open.values()) this.announce(call);
    this.sessionId = undefined;
  }

  notification(method: string, { sessionId, update }: Json): void {
    if (method !== CLIENT_METHODS.session_update) return;
    this.heardAt = Date.now();
    if (this.sessionId !== undefined && sessionId === this.sessionId) this.take(objectOf(update));
  }

  request(method: string, { toolCall, options }: Json): object | undefined {
    if (method !== CLIENT_METHODS.session_request_permission) return undefined;
    if (this.sessionId === undefined) return { outcome: { outcome: 'cancelled' } };
    const call = this.note(objectOf(toolCall));
    const { isGranted, response } = decide(call, options, this.spec);
    this.announce(call);
    if (!isGranted) this.emit({ type: 'denied', call });
    return response;
  }

  private take(update: Json): void {
    const kind = update.sessionUpdate;
    const text = textOf(objectOf(update.content).text);
    const { amount, currency } = objectOf(update.cost);
    if (kind === 'agent_message_chunk' && text) {
      for (const call of this.open.values()) this.announce(call);
      this.emit({ type: 'text', text, message: textOf(update.messageId) });
    }
    if (kind === 'agent_thought_chunk') this.emit({ type: 'thought' });
    if (kind === 'tool_call' || kind === 'tool_call_update') this.progress(update);
    if (kind === 'usage_update' && currency === 'USD') this.emit({ type: 'cost', usd: numberOf(amount) ?? 0 });
  }

  private progress(update: Json): void {
    const isKnown = update.sessionUpdate === 'tool_call' || this.open.has(textOf(update.toolCallId) ?? '');
    // A late word on a call that has ended must not cut the answer short.
    if (!isKnown) return;
    const call = this.note(update);
    const hasEnded = update.status === 'completed' || update.status === 'failed';
    // A pending call may not have its input yet.
    if (hasEnded || update.status === 'in_progress') this.announce(call);
    if (!hasEnded) return;
    this.emit({ type: 'result', id: call.id, ok: update.status === 'completed', output: outputOf(update) });
    this.open.delete(call.id);
    this.announced.delete(call.id);
  }

  private note(update: Json): AcpCall {
    const call = updatedCall(this.open.get(textOf(update.toolCallId) ?? ''), update);
    if (call.id !== '') this.open.set(call.id, call);
    return call;
  }

  private announce(call: AcpCall): void {
    if (!this.announced.has(call.id)) this.emit({ type: 'call', call });
    this.announced.add(call.id);
  }
}
