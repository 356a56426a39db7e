export const MISPLACED = 'this looks like front matter, which must start the file, between two lines of ---';

const KEYS_AND_RULE = /^(access|read_only|approval|model|extends|agent):.*\n(.+\n)*?[-\u2013\u2014]+\s*$/m;

/** `undefined` where it is opened and not closed. The front matter keeps its line numbers. */
export function splitFrontMatter(saved: string): { frontMatter?: string; body: string } | undefined {
  const text = saved.replace(/\r\n?/g, '\n');
  const [head, lead = '', frontMatter] = /^(\s*---[^\S\n]*\n)(.*?)(?<=\n)---[^\S\n]*(?:\n|$)/s.exec(text) ?? [];
  if (head) return { frontMatter: lead.replace(/[^\n]/g, '') + frontMatter, body: text.slice(head.length) };
  return /^\s*---[^\S\n]*\n/.test(text) ? undefined : { body: text };
}

/** Under a title, in a fence or between other dashes, `access: read` would be mere text and hold nobody. */
export function misplacedKeyLine(body: string): number | undefined {
  const at = body.slice(0, 2000).search(KEYS_AND_RULE);
  const line = body.slice(0, Math.max(at, 0)).split('\n').length;
  return at !== -1 && line <= 6 ? line : undefined;
}
