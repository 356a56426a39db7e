import type { AgentEvent, ToolEvent } from '../../model/event.js';
import type { Request } from '../../model/request.js';
import { type CallKind, denialOf } from '../denial.js';
import { asText, type Json, objectOf, textOf } from '../json.js';
import { isHarmless, PLAN_TOOLS, SHELL_TOOL, WRITING_TOOLS } from './tools.js';

const WITHHELD_TOOLS = [SHELL_TOOL, ...WRITING_TOOLS, ...PLAN_TOOLS, 'web_fetch', 'invoke_agent'];

export function toolEvent({ tool_id, tool_name, parameters }: Json): ToolEvent {
  const input = objectOf(parameters);
  const name = textOf(tool_name) ?? 'unknown';
  const path = textOf(input.file_path);
  return {
    type: 'tool',
    id: textOf(tool_id) ?? '',
    name,
    input: textOf(input.command) ?? path ?? textOf(input.dir_path) ?? asText(parameters),
    writes: path && WRITING_TOOLS.includes(name) ? [path] : undefined,
    shell: name === SHELL_TOOL || undefined,
  };
}

export function denialEvents(call: ToolEvent, error: Json, request: Request): AgentEvent[] {
  if (!isDenial(call, error)) return [];
  const grant = PLAN_TOOLS.includes(call.name) ? undefined : call.name;
  return [denialOf(call, kindOf(call), request, grant)];
}

function isDenial({ name }: ToolEvent, { type, message }: Json): boolean {
  // A tool that the policy denies outright is not offered at all.
  if (type === 'tool_not_registered') return WITHHELD_TOOLS.includes(name) || name.startsWith('mcp_');
  if (type === 'policy_violation' || type === 'path_not_in_workspace') return true;
  return /^(Path not in workspace|Access (denied|to sensitive path)|Tool execution .{0,80}requires user confirmation)/.test(
    textOf(message) ?? '',
  );
}

function kindOf({ name, shell }: ToolEvent): CallKind {
  if (shell) return 'shell';
  if (WRITING_TOOLS.includes(name)) return 'write';
  if (name === 'list_directory') return 'list';
  if (name === 'web_fetch') return 'harmless';
  return isHarmless(name) ? 'read' : 'other';
}
