import type { PersonaFile, Rendered } from '../../server/shapes.js';
import { change, read } from '../api/request.js';
import { confirmed } from '../parts/confirm.js';

type Options = Record<string, unknown>;

/** A CLI's own modes take the place of `access`, and only that CLI knows how much they allow. */
const AS_WIDE = ['bypass', 'skip_permissions', 'permission_mode', 'sandbox'];

export const asksForFull = (options: Options): boolean =>
  options.access === 'full' || AS_WIDE.some((name) => options[name]);

/** With no access chosen, a persona or a profile may give it. */
export async function startsWithFull(options: Options): Promise<boolean> {
  if (asksForFull(options)) return true;
  if (options.access || options.read_only) return false;
  const text = options.persona ? (await read<PersonaFile>(`personas/${options.persona}`)).text : 'No persona';
  const agents = String(options.agent ?? '').split(',');
  const all = agents.map((agent) => change<Rendered>('POST', 'render', { text, agent: agent || undefined }));
  // What cannot be rendered cannot run either, and is refused then.
  return (await Promise.allSettled(all)).some((one) => one.status === 'fulfilled' && one.value.access === 'full');
}

export function confirmFull(): Promise<boolean> {
  return confirmed({
    title: 'Give full access?',
    text: 'With these options the agent may run any command and change any file, as you, without asking.',
    verb: 'Give full access',
  });
}
