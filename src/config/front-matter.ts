/** `undefined` where it is opened and not closed. The front matter keeps its line numbers. */
export function splitFrontMatter(saved: string): { frontMatter?: string; body: string } | undefined {
  const text = saved.replace(/\r\n?/g, '\n');
  const [head, lead = '', frontMatter] = /^(\s*---[ \t]*\n)(.*?)(?<=\n)---[ \t]*(?:\n|$)/s.exec(text) ?? [];
  if (head) return { frontMatter: lead.replace('---', '') + frontMatter, body: text.slice(head.length) };
  return /^\s*---[ \t]*\n/.test(text) ? undefined : { body: text };
}
