// An item can choose a model, and ask for less than its entry has.
import { MISPLACED, misplacedKeyLine, splitFrontMatter } from '../config/front-matter.js';
import { Yaml } from '../config/yaml.js';
import { misuse } from '../model/error.js';
import { RUN_OPTIONS, type RunOptions } from '../model/options.js';
import type { Item } from './source.js';

const MODEL_NAME = /^[A-Za-z0-9][\w.:/@[\]-]{0,199}$/;
/** To run without one of these would do more than the item's author meant. */
const CAUTIONS = ['dry_run', 'worktree', 'isolation'];

export interface Wishes {
  options: RunOptions;
  ignored: string[];
}

/** Front matter that is unclosed or out of place is refused, as it may ask for an approval. */
export function splitItem(subject: string, text: string): { frontMatter?: string; body: string } {
  const parts = splitFrontMatter(text);
  // A text may also start with a mere rule, which has no key under it.
  if (!parts && /^\s*---\s+[\w-]+:/.test(text))
    throw misuse(`${subject} has front matter with no end`, 'Close it with ---');
  if (parts?.frontMatter !== undefined) return parts;
  const body = parts?.body ?? text;
  const misplaced = misplacedKeyLine(body);
  if (misplaced) throw misuse(`${subject}, line ${misplaced}: ${MISPLACED}`, 'Correct it');
  return { body };
}

/** A wish for caution that is spelled oddly is granted or refused, and never passed over. */
export function wishesOf({ wishes = '', model: labelled }: Item, hasFullAccess: boolean): Wishes {
  const invalid = (line: number, problem: string): Error =>
    misuse(`Its front matter, line ${line}: ${problem}`, 'Correct it');
  const value = new Yaml(wishes, invalid).value() ?? {};
  // To YAML, `access:read` is a mere text.
  if (typeof value !== 'object' || Array.isArray(value))
    throw misuse(
      'Its front matter is not lines of `key: value`',
      'Put a plain colon and a plain space after each key, or remove the --- lines',
    );
  const keys = Object.entries(value).filter(([, wish]) => wish != null);
  const given = new Map(keys.map(([key, wish]) => [key.toLowerCase().replace(/[-\s]/g, '_'), String(wish).trim()]));
  const isOn = (key: string): boolean => !/^(false|no|off|0)$/i.test(given.get(key) ?? 'no');
  const [model, access] = [labelled ?? given.get('model'), given.get('access')?.toLowerCase()];
  if (model !== undefined && !MODEL_NAME.test(model)) throw misuse('Its `model` is no name of a model', 'Correct it');
  if (access !== undefined && !/^(read([ _-]?only)?|edit|full)$/.test(access))
    throw misuse('Its `access` is neither read nor edit', 'Correct it');
  const unmet = CAUTIONS.find((key) => isOn(key) && given.get(key) !== 'none');
  if (unmet)
    throw misuse(
      `It asks for \`${unmet}\`, which an item cannot set`,
      'Remove that line; the entry decides how its items run',
    );
  const options: RunOptions = {
    ...(model && { model }),
    ...(access === 'edit' && hasFullAccess && { access }),
    ...((access?.startsWith('read') || ['read_only', 'readonly', 'plan_only'].some(isOn)) && { access: 'read' }),
    ...(isOn('approval') && { approval: true }),
  };
  const isHeeded = (key: string): boolean => key in options || key === 'read_only';
  return { options, ignored: [...given.keys()].filter((key) => Object.hasOwn(RUN_OPTIONS, key) && !isHeeded(key)) };
}
