import type { AgentEvent, ToolEvent } from '../../model/event.js';
import type { Request } from '../../model/request.js';
import { type CallKind, denialOf } from '../denial.js';
import { asText, objectOf, textOf } from '../json.js';
import { isHarmless, type ToolNames } from './tools.js';

export function toolEvent(id: unknown, name: unknown, rawInput: unknown, tools: ToolNames): ToolEvent {
  const input = objectOf(rawInput);
  const tool = textOf(name) ?? 'unknown';
  const path = textOf(input.file_path) ?? textOf(input.notebook_path);
  return {
    type: 'tool',
    id: textOf(id) ?? '',
    name: tool,
    input: textOf(input.command) ?? path ?? textOf(input.url) ?? asText(rawInput),
    writes: path && tools.writing.includes(tool) ? [path] : undefined,
    shell: tools.shell.includes(tool) || undefined,
  };
}

export function denialEvent(call: ToolEvent, request: Request, tools: ToolNames): AgentEvent {
  return denialOf(call, kindOf(call.name, tools), request, call.name);
}

function kindOf(name: string, tools: ToolNames): CallKind {
  if (tools.writing.includes(name)) return 'write';
  if (tools.reading.includes(name)) return 'read';
  // --allow-command grants the first shell only.
  if (name === tools.shell[0]) return 'shell';
  return isHarmless(name, tools) ? 'harmless' : 'other';
}
