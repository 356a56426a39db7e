import type { AgentEvent, ToolEvent } from '../../model/event.js';
import type { Request } from '../../model/request.js';
import { type CallKind, denialOf, patchedFiles } from '../denial.js';
import { asText, type Json, objectOf, textOf } from '../json.js';
import { SIGNS } from './signs.js';
import { READING_TOOLS, SHELL_TOOL, WRITING_TOOLS } from './tools.js';

const REFUSED = /^The user (rejected permission|has specified a rule)/;

/** A call is printed once, when it has ended. */
export function callEvents(part: Json, request: Request): AgentEvent[] {
  const state = objectOf(part.state);
  const input = objectOf(state.input);
  // A call of a hidden tool comes as a successful call of this one.
  const isInvalid = part.tool === 'invalid';
  const name = textOf(isInvalid ? input.tool : part.tool) ?? 'tool';
  const call = callOf(textOf(part.callID) ?? '', name, isInvalid ? {} : input);
  const error = textOf(state.error) ?? '';
  const isDenied = isInvalid
    ? /unavailable tool/.test(textOf(input.error) ?? '') && isWithheld(name, request)
    : error.startsWith(SIGNS.refusal) || REFUSED.test(error);
  const ok = !isInvalid && state.status === 'completed' && !objectOf(state.metadata).exit;
  const result: AgentEvent = { type: 'tool_result', id: call.id, ok, output: error || asText(state.output ?? '') };
  if (!isDenied) return [call, result];
  return [call, denialOf(call, kindOf(call), request, name), result];
}

function callOf(id: string, name: string, input: Json): ToolEvent {
  const call = { type: 'tool', id, name } as const;
  if (name === SHELL_TOOL) return { ...call, input: textOf(input.command) ?? '', shell: true };
  const path = textOf(input.filePath);
  if (!WRITING_TOOLS.includes(name)) {
    const given = Object.keys(input).length > 0 ? input : '';
    return { ...call, input: path ?? asText(input.pattern ?? input.url ?? input.description ?? given) };
  }
  const writes = path ? [path] : patchedFiles(textOf(input.patchText));
  return { ...call, input: writes.join(', '), writes };
}

/** As against a tool that the model made up, or that only other models have. */
function isWithheld(name: string, { access }: Request): boolean {
  if (WRITING_TOOLS.includes(name)) return access === 'read';
  return access !== 'full' && [SHELL_TOOL, 'webfetch', 'websearch'].includes(name);
}

function kindOf({ name, writes, shell }: ToolEvent): CallKind {
  if (shell) return 'shell';
  if (writes) return 'write';
  if (READING_TOOLS.includes(name)) return 'read';
  return name.startsWith('web') ? 'harmless' : 'other';
}
