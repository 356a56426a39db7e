import { dirname, isAbsolute, relative, resolve } from 'node:path';
import type { AgentEvent, ToolEvent } from '../../model/event.js';
import type { Request } from '../../model/task.js';
import { shellQuote } from '../../model/text.js';
import { asText, type Json, objectOf, textOf } from '../json.js';
import { isHarmless, READING_TOOLS, SHELL_TOOLS, WRITING_TOOLS } from './tools.js';

const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;

export function toolEvent({ toolCallId, toolName, arguments: given }: Json): ToolEvent {
  const input = objectOf(given);
  const name = textOf(toolName) ?? 'unknown';
  const patch = name === 'apply_patch' ? (textOf(given) ?? textOf(input.input) ?? textOf(input.patch) ?? '') : '';
  const paths = [textOf(input.path), ...[...patch.matchAll(PATCHED_FILE)].map(([, path]) => path)].flatMap(
    (path) => path ?? [],
  );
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
  const denial = { tool: call.name, input: call.input, allow: optionThatAllows(call, request) };
  return [{ type: 'denied', denial, write: WRITING_TOOLS.includes(call.name) }];
}

function optionThatAllows({ name, input, shell }: ToolEvent, { access, cwd }: Request): string {
  if (name === 'web_fetch') return '--allowed-tools url';
  const widening = access === 'read' && !isHarmless(name) ? ['--access edit'] : [];
  if (name === 'task') return [...widening, '--allowed-tools task'].join(' ');
  if (shell) {
    const isSimple = /^[^\n;&|<>()$`]{1,100}$/.test(input);
    return [...widening, isSimple ? `--allow-command ${shellQuote(input)}` : '--allowed-tools shell'].join(' ');
  }
  const way = relative(cwd, resolve(cwd, input));
  const isOutside = isAbsolute(way) || /^\.\.([\\/]|$)/.test(way);
  if (isOutside && [...WRITING_TOOLS, ...READING_TOOLS].includes(name)) {
    return [...widening, `--add-dir ${shellQuote(dirname(resolve(cwd, input)))}`].join(' ');
  }
  return widening[0] ?? '--access full';
}
