import type { AgentEvent, ToolEvent } from '../../model/event.js';
import { asText, type Json, listOf, objectOf, textOf } from '../json.js';

/** Commands come wrapped for a login shell: `/bin/bash -lc 'ls -l'`. */
const SHELL_WRAPPER = /^\S*sh -l?c (?:'([^']*)'|"([^"\\$`]*)"|(\S+))$/;

/** The call that an item stands for, if it is one. */
export function callOf(item: Json): ToolEvent | undefined {
  const call = { type: 'tool', id: textOf(item.id) ?? '' } as const;
  switch (item.type) {
    case 'command_execution': {
      const command = textOf(item.command) ?? '';
      const input = SHELL_WRAPPER.exec(command)?.slice(1).find(Boolean) ?? command;
      return { ...call, name: 'shell', input, shell: true };
    }
    case 'file_change': {
      const writes = listOf(item.changes).flatMap((change) => textOf(objectOf(change).path) ?? []);
      return { ...call, name: 'apply_patch', input: writes.join(', '), writes };
    }
    case 'mcp_tool_call':
      return { ...call, name: `${asText(item.server)}.${asText(item.tool)}`, input: asText(item.arguments) };
    case 'web_search':
      return { ...call, name: 'web_search', input: asText(item.query) };
    case 'collab_tool_call':
      return { ...call, name: asText(item.tool), input: asText(item.prompt ?? '') };
    default:
      return undefined;
  }
}

export function resultOf(item: Json, id: string): AgentEvent {
  const output = asText(item.aggregated_output ?? item.result ?? item.error ?? '');
  return { type: 'tool_result', id, ok: item.status !== 'failed' && item.status !== 'declined', output };
}
