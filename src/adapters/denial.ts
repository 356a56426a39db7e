import { dirname, resolve } from 'node:path';
import type { AgentEvent, ToolEvent } from '../model/event.js';
import { isWithin } from '../model/path.js';
import type { Request } from '../model/request.js';
import { shellQuote } from '../model/text.js';

/** `harmless` tools touch no file; an `other` might. */
export type CallKind = 'write' | 'read' | 'list' | 'shell' | 'harmless' | 'other';

/** A compound command cannot be allowed by name, and a long one would be cut in the reply. */
const PLAIN_COMMAND = /^[^\n;&|<>()$`*\\]{1,100}$/;

/** A refused call, with the option that would allow it. `grant` is the CLI's name for it in `--allowed-tools`. */
export function denialOf(
  call: ToolEvent,
  kind: CallKind,
  request: Request,
  grant: string | undefined,
): Extract<AgentEvent, { type: 'denied' }> {
  const widening =
    request.access === 'read' && ['write', 'shell', 'other'].includes(kind) ? '--access edit' : undefined;
  // Within the workspace only protected files, such as those in .git, are refused.
  const allow = [widening, narrowOption(call, kind, request, grant)].filter(Boolean).join(' ') || '--access full';
  return { type: 'denied', denial: { tool: call.name, input: call.input, allow }, write: kind === 'write' };
}

function narrowOption(
  { input, writes }: ToolEvent,
  kind: CallKind,
  { cwd }: Request,
  grant?: string,
): string | undefined {
  if (kind === 'shell' && PLAIN_COMMAND.test(input)) return `--allow-command ${shellQuote(input)}`;
  if (kind !== 'write' && kind !== 'read' && kind !== 'list') return grant && `--allowed-tools ${shellQuote(grant)}`;
  const outside = (writes ?? [input]).map((path) => resolve(cwd, path)).find((path) => !isWithin(cwd, path));
  return outside && `--add-dir ${shellQuote(kind === 'list' ? outside : dirname(outside))}`;
}

/** The files that a patch in OpenAI's format names. */
export function patchedFiles(patch: string | undefined): string[] {
  return patch?.match(/(?<=^\*\*\* (?:(?:Add|Update|Delete) File|Move to): ).+/gm) ?? [];
}
