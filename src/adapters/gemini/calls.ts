import { dirname, isAbsolute, relative, resolve } from 'node:path';
import type { AgentEvent, ToolEvent } from '../../model/event.js';
import type { Request } from '../../model/task.js';
import { shellQuote } from '../../model/text.js';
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
  const denial = { tool: call.name, input: call.input, allow: optionThatAllows(call, request) };
  return [{ type: 'denied', denial, write: WRITING_TOOLS.includes(call.name) }];
}

function isDenial({ name }: ToolEvent, { type, message }: Json): boolean {
  // A tool that the policy denies outright is not offered at all.
  if (type === 'tool_not_registered') return WITHHELD_TOOLS.includes(name) || name.startsWith('mcp_');
  if (type === 'policy_violation' || type === 'path_not_in_workspace') return true;
  return /^(Path not in workspace|Access (denied|to sensitive path)|Tool execution .{0,80}requires user confirmation)/.test(
    textOf(message) ?? '',
  );
}

function optionThatAllows({ name, input, shell }: ToolEvent, { access, cwd }: Request): string {
  const isWrite = WRITING_TOOLS.includes(name);
  const widening = access === 'read' && !isHarmless(name) ? ['--access edit'] : [];
  const way = relative(cwd, resolve(cwd, input));
  if (!shell && (isAbsolute(way) || /^\.\.([\\/]|$)/.test(way))) {
    const folder = name === 'list_directory' ? resolve(cwd, input) : dirname(resolve(cwd, input));
    return [...widening, `--add-dir ${shellQuote(folder)}`].join(' ');
  }
  // Within the workspace only protected files are refused, and then only a command can change them.
  if (isWrite) return widening[0] ?? '--access full';
  if (PLAN_TOOLS.includes(name) || (name !== 'web_fetch' && isHarmless(name))) return '--access full';
  const isSimple = shell && /^[^\n;&|<>()$`\\]{1,100}$/.test(input);
  const grant = isSimple ? `--allow-command ${shellQuote(input)}` : `--allowed-tools ${shellQuote(name)}`;
  return [...widening, grant].join(' ');
}
