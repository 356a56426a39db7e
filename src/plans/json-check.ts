import type { Refuse } from '../config/yaml-document.js';
import { MAX_GROUP_TASKS, MAX_YAML_DEPTH, MAX_YAML_PIECES } from '../model/limits.js';
import { bestEffort } from '../os/files.js';

/** A text in quotes and, if it is a key, its colon. */
export const STRING = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?/g;

/**
 * Looks for what `JSON.parse` would not tell: a size at which it runs out of memory, and a repeated key, of which it
 * keeps the last, so that a first `verify` or `after` would be lost. It stops where the text ceases to be JSON.
 */
export function checkJson(text: string, refuse: Refuse, tooLarge: Refuse): void {
  if (!/^\s*[[{]/.test(text)) return;
  const token = new RegExp(`\\s*(?:${STRING.source}|([[\\]{},])|[\\w.+-]+)`, 'y');
  // Millions of escapes in one text are too much for a regular expression.
  const next = (): RegExpExecArray | null | undefined => bestEffort(() => token.exec(text));
  const open: { offset: number; commas: number; keys?: Set<string> }[] = [];
  let values = 0;
  for (let match = next(); match; match = next()) {
    const [[, key = '', colon, sign], offset, inner] = [match, token.lastIndex - 1, open.at(-1)];
    if (colon && inner) {
      inner.keys ??= new Set();
      if (inner.keys.has(key)) refuse(offset, `${key} is there twice; keys must be unique`);
      inner.keys.add(key);
    } else if (sign === '[' || sign === '{') {
      if (open.push({ offset, commas: 0 }) > MAX_YAML_DEPTH)
        tooLarge(offset, 'lists and objects are nested too deeply');
    } else if (sign === ']' || sign === '}') open.pop();
    else if (sign && inner && ++inner.commas > MAX_GROUP_TASKS)
      tooLarge(inner.offset, 'more than 10,000 tasks, or other entries, start here');
    if (sign && !']}'.includes(sign) && ++values > MAX_YAML_PIECES)
      tooLarge(offset, 'there are more than a million values');
  }
}
