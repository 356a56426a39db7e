import { Refused } from '../api/request.js';
import { fieldsOf, mappingOf, withFields } from '../parts/config-draft.js';
import { linesOf } from '../parts/form.js';

/** As it stands in the config. */
export type TypedHook = Record<string, unknown>;

const BLANK_HOOK = { agent: '', timeout: '', run: '', url: '' };
const BLANK_TELEGRAM = { token: '', chat_id: '' };

export const KINDS: Record<string, string> = { run: 'Command', url: 'URL', telegram: 'Telegram' };

export type HookDraft = typeof BLANK_HOOK & typeof BLANK_TELEGRAM & { kind: string; on: string[]; headers: string };

export function draftOf(hook: TypedHook): HookDraft {
  const headers = Object.entries(mappingOf(hook.headers)).map(([name, value]) => `${name}: ${value}`);
  return {
    ...fieldsOf(BLANK_HOOK, hook),
    ...fieldsOf(BLANK_TELEGRAM, mappingOf(hook.telegram)),
    kind: Object.keys(KINDS).find((kind) => hook[kind]) ?? 'run',
    on:
      String(hook.on ?? '')
        .toLowerCase()
        .match(/\w+/g) ?? [],
    headers: headers.join('\n'),
  };
}

export function hookOf(
  { kind, on, agent, timeout, run, url, headers, token, chat_id }: HookDraft,
  before: TypedHook,
): TypedHook {
  const shaped = {
    ...before,
    on: on.join() === draftOf(before).on.join() ? before.on : on,
    headers: kind === 'url' && headers.trim() ? Object.fromEntries(linesOf(headers).map(headerOf)) : undefined,
    telegram: kind === 'telegram' ? withFields(mappingOf(before.telegram), { token, chat_id }) : undefined,
  };
  return withFields(shaped, { agent, run: kind === 'run' ? run : '', url: kind === 'url' ? url : '', timeout });
}

function headerOf(line: string): [name: string, value: string] {
  const [, name, value = ''] = /^\s*([^\s:]+):(.*)$/.exec(line) ?? [];
  if (name) return [name, value.trim()];
  throw new Refused({ error: 'invalid_usage', detail: 'A header has no name', action: 'Write each as `Name: value`' });
}
