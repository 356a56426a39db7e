import type { AgentEvent, ToolEvent } from '../../model/event.js';
import type { Failure } from '../../model/failure.js';
import type { Usage } from '../../model/usage.js';
import type { Read } from '../adapter.js';
import { type Json, objectOf, textOf } from '../json.js';
import { isFailedResult, MessagesReader, tookTokens } from '../messages/reader.js';
import { apiUsage } from '../messages/usage.js';
import { failureOf, failureOfResult } from './errors.js';
import { TOOLS } from './tools.js';

/** Matches the CLI's words, not our guard's: under load the CLI loses what a hook writes just before it exits. */
const DENIAL = /^(Error: )?(Permission to .{1,20000}? has been denied|PreToolUse:\S+ hook blocked this tool call)/s;

export const read: Read = (request, now) => new CodebuddyReader(request, now);

class CodebuddyReader extends MessagesReader {
  protected readonly tools = TOOLS;
  protected readonly cacheCounting = 'within';

  /** The only sign that a text hit the output limit is a second `init`, with which the CLI asks for the rest. */
  protected override started(event: Json): AgentEvent {
    this.expectRest();
    return super.started(event);
  }

  protected ownEvent({ type, error }: Json): AgentEvent[] {
    const text = type === 'error' ? (textOf(error) ?? textOf(objectOf(error).message)) : undefined;
    return text ? [{ type: 'error', failure: failureOf(text, this.now()) }] : [];
  }

  /** An error looks like any text, except that no model response stands behind it. */
  protected failureInMessage(event: Json, text: string): Failure | undefined {
    return text && !event._messageId && !tookTokens(event) ? failureOf(text, this.now()) : undefined;
  }

  protected failureInResult(event: Json): Failure | undefined {
    return isFailedResult(event) ? failureOfResult(event, this.now()) : undefined;
  }

  protected usageInResult(event: Json): { totals?: Usage } {
    return { totals: apiUsage(event.usage, this.cacheCounting) };
  }

  /** It leaves `permission_denials` empty. */
  protected wasDenied(_: ToolEvent, output: string): boolean {
    return DENIAL.test(output);
  }
}
