import { BLANK_OPTIONS } from '../options/agent-fields.js';
import { fieldsOf, mappingOf, withFields } from '../parts/config-draft.js';

type Entry = Record<string, unknown>;

const BLANK_ENTRY = { ...BLANK_OPTIONS, prompt: '', every: '', cron: '', next: '' };
const BLANK_SOURCE = { folder: '', github: '', label: '' };

export type EntryDraft = typeof BLANK_ENTRY & typeof BLANK_SOURCE & { kind: string };

export function draftOf(entry: Entry | undefined): EntryDraft {
  const source = fieldsOf(BLANK_SOURCE, mappingOf(entry?.source));
  const kind = !entry || source.folder ? 'folder' : source.github ? 'github' : 'none';
  return { ...fieldsOf(BLANK_ENTRY, entry ?? {}), ...source, kind };
}

export function entryOf({ kind, folder, github, label, ...fields }: EntryDraft, before: Entry = {}): Entry {
  const source = { folder: { folder }, github: { github, label } }[kind];
  return withFields({ ...before, source }, { ...fields, next: source ? fields.next : '' });
}

export function keysNotShown(entry: Entry = {}): string[] {
  return Object.keys(entry).filter((key) => key !== 'source' && !(key in BLANK_ENTRY));
}
