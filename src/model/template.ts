const PLACEHOLDER = /\{(?:item|result:([A-Za-z0-9][\w.-]*))\}/g;

/** The ids in a prompt's `{result:ID}`. */
export function quotedIds(prompt: string): string[] {
  return [...new Set([...prompt.matchAll(PLACEHOLDER)].flatMap(([, id]) => id ?? []))];
}

/** In one pass, so that an item or an answer which looks like a placeholder stays as it is. */
export function fillPrompt(
  prompt: string,
  item: string | undefined,
  resultOf: (id: string) => string | undefined,
): string {
  const filled = prompt.replace(PLACEHOLDER, (whole, id?: string) => (id ? resultOf(id) : item) ?? whole);
  // As with xargs, an item that has no place of its own goes last.
  return item === undefined || prompt.includes('{item}') ? filled : `${filled}\n\n${item}`;
}

/** Without making it, as it may be too large for that. */
export function bytesWithItem(prompt: string, itemBytes: number): number {
  const places = prompt.matchAll(/\{item\}/g).reduce((count) => count + 1, 0);
  return Buffer.byteLength(prompt) + (places > 0 ? places * (itemBytes - '{item}'.length) : itemBytes + 2);
}
