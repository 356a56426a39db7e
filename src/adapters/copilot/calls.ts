import type { AgentEvent, ToolEvent } from '../../model/event.js';
import type { Request } from '../../model/request.js';
import { type CallKind, denialOf, patchedFiles } from '../denial.js';
import { asText, type Json, objectOf, textOf } from '../json.js';
import { isHarmless, READING_TOOLS, SHELL_TOOLS, WRITING_TOOLS } from './tools.js';

const GRANTS = new Map([
  ['web_fetch', 'url'],
  ['task', 'task'],
]);

export function toolEvent({ toolCallId, toolName, arguments: given }: Json): ToolEvent {
  const input = objectOf(given);
  const name = textOf(toolName) ?? 'unknown';
  const patch = name === 'apply_patch' ? (textOf(given) ?? textOf(input.input) ?? textOf(input.patch) ?? '') : '';
  const paths = [textOf(input.path) ?? [], patchedFiles(patch)].flat();
  return {
    type: 'tool',
    id: textOf(toolCallId) ?? '',
    name,
    input: paths[0] ?? textOf(input.command) ?? textOf(input.url) ?? asText(given),
    writes: WRITING_TOOLS.includes(name) && input.command !== 'view' && paths.length > 0 ? paths : undefined,
    shell: SHELL_TOOLS.includes(name) || undefined,
  };
}

export function denialEvents(call: ToolEvent, error: Json, request: Request): AgentEvent[] {
  // A call to a tool that `read` took away fails as one to an unknown tool.
  const wasRemoved = request.access === 'read' && [...WRITING_TOOLS, ...SHELL_TOOLS].includes(call.name);
  const isWithheld = call.name === 'task' && /does not exist/.test(textOf(error.message) ?? '');
  if (error.code !== 'denied' && !wasRemoved && !isWithheld) return [];
  return [denialOf(call, kindOf(call), request, call.shell ? 'shell' : GRANTS.get(call.name))];
}

function kindOf({ name, shell }: ToolEvent): CallKind {
  if (shell) return 'shell';
  if (WRITING_TOOLS.includes(name)) return 'write';
  if (READING_TOOLS.includes(name)) return 'read';
  return isHarmless(name) ? 'harmless' : 'other';
}
