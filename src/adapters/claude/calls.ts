import { dirname, isAbsolute, relative } from 'node:path';
import type { AgentEvent, ToolEvent } from '../../model/event.js';
import type { Request } from '../../model/task.js';
import { shellQuote } from '../../model/text.js';
import { asText, objectOf, textOf } from '../json.js';
import { isHarmless, READING_TOOLS, SHELL_TOOLS, WRITING_TOOLS } from './tools.js';

export function toolEvent(id: unknown, name: unknown, rawInput: unknown): ToolEvent {
  const input = objectOf(rawInput);
  const tool = textOf(name) ?? 'unknown';
  const path = textOf(input.file_path) ?? textOf(input.notebook_path);
  return {
    type: 'tool',
    id: textOf(id) ?? '',
    name: tool,
    input: textOf(input.command) ?? path ?? textOf(input.url) ?? asText(rawInput),
    writes: path && WRITING_TOOLS.includes(tool) ? [path] : undefined,
    shell: SHELL_TOOLS.includes(tool) || undefined,
  };
}

export function denialEvent(call: ToolEvent, request: Request): AgentEvent {
  const denial = { tool: call.name, input: call.input, allow: optionThatAllows(call, request) };
  return { type: 'denied', denial, write: WRITING_TOOLS.includes(call.name) };
}

function optionThatAllows({ name, input, shell }: ToolEvent, { access, cwd }: Request): string {
  const isWrite = WRITING_TOOLS.includes(name);
  const isOutside = isAbsolute(input) && /^\.\.([\\/]|$)/.test(relative(cwd, input));
  const widening = access === 'read' && !isHarmless(name) ? ['--access edit'] : [];
  if ((isWrite || READING_TOOLS.includes(name)) && isOutside) {
    return [...widening, `--add-dir ${shellQuote(dirname(input))}`].join(' ');
  }
  // Within the workspace only protected files, such as those in .git, are refused.
  if (isWrite) return widening[0] ?? '--access full';
  // A rule cannot name a compound command, and a long one would be cut in the reply.
  const rule = shell && /^[^\n;&|<>()$`*]{1,100}$/.test(input) ? `${name}(${input})` : name;
  return [...widening, `--allowed-tools ${shellQuote(rule)}`].join(' ');
}
