import { dirname, isAbsolute, relative } from 'node:path';
import type { AgentEvent, ToolEvent } from '../../model/event.js';
import type { Request } from '../../model/task.js';
import { shellQuote } from '../../model/text.js';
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
  const denial = { tool: call.name, input: call.input, allow: optionThatAllows(call, request, tools) };
  return { type: 'denied', denial, write: tools.writing.includes(call.name) };
}

function optionThatAllows({ name, input, shell }: ToolEvent, { access, cwd }: Request, tools: ToolNames): string {
  const isWrite = tools.writing.includes(name);
  const isOutside = isAbsolute(input) && /^\.\.([\\/]|$)/.test(relative(cwd, input));
  const widening = access === 'read' && !isHarmless(name, tools) ? ['--access edit'] : [];
  if ((isWrite || tools.reading.includes(name)) && isOutside) {
    return [...widening, `--add-dir ${shellQuote(dirname(input))}`].join(' ');
  }
  // Within the workspace only protected files, such as those in .git, are refused.
  if (isWrite) return widening[0] ?? '--access full';
  // A rule cannot name a compound command, and a long one would be cut in the reply.
  const isPlain = shell && /^[^\n;&|<>()$`*]{1,100}$/.test(input);
  const grant =
    isPlain && name === tools.shell[0]
      ? `--allow-command ${shellQuote(input)}`
      : `--allowed-tools ${shellQuote(isPlain ? `${name}(${input})` : name)}`;
  return [...widening, grant].join(' ');
}
