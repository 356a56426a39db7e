import type { Message } from './team.js';

const FENCE = /^\s*(?:(?:[-*+]|\d+[.)])\s+)?(`{3,}(?=[^`]*$)|~{3,})(.*)/;
/** Models like to put a name in bold. A dot, a slash or a bracket after it makes it an address, a package or a call. */
const MENTION = /^(?:\*\*)?@([A-Za-z0-9](?:[\w.-]*\w)?)(?:[:,\uff1a\uff0c]?\*\*)?(?:[:,\uff1a\uff0c]\s*|\s+|$)/;
const DECORATED =
  /^\s*((async )?(def|function) \w+\s*\(|class \w+\s*([({<]|:\s*$|extends )|export (class|function|default|const) |(public|private|protected) .*[{;)]\s*$)/;
const LIST_MARK = /^ {0,3}([-*+]|\d+[.)]|#{1,6})\s+/;

export interface Routed {
  /** What stands before the first message. */
  remark: string;
  /** One for each member that is addressed. */
  messages: Message[];
  /** A member who is named at the start of a list item or a heading, which may have been meant as a message. */
  nearMiss?: string;
}

/** A message starts at a line that starts with the names of `others`, and runs to the next such line. */
export function route(answer: string, others: string[]): Routed {
  const lines = answer.split(/\r\n?|\n/);
  const parts: { to: string[]; lines: string[] }[] = [{ to: [], lines: [] }];
  let [fence, nearMiss]: (string | undefined)[] = [];
  for (const [index, line] of lines.entries()) {
    const { to, rest } = fence ? { to: [], rest: line } : mentionsIn(line, others);
    const isMessage = to.length > 0 && (rest !== '' || !DECORATED.test(lines[index + 1] ?? ''));
    if (!fence && LIST_MARK.test(line)) nearMiss ??= mentionsIn(line.replace(LIST_MARK, ''), others).to[0];
    // Names on lines of their own share the text that follows.
    const sharers = parts.at(-1)?.lines.join() === '' ? (parts.at(-1)?.to ?? []) : [];
    if (isMessage) parts.push({ to: [...sharers, ...to], lines: [] });
    parts.at(-1)?.lines.push(isMessage ? rest : line);
    fence = fenceAfter(rest, fence);
  }
  const texts = new Map<string, string[]>();
  for (const part of parts) {
    const text = part.lines.join('\n').trim();
    for (const name of text ? new Set(part.to) : []) texts.getOrInsert(name, []).push(text);
  }
  return {
    remark: texts.size > 0 ? (parts[0]?.lines.join('\n').trim() ?? '') : answer,
    messages: [...texts].map(([to, pieces]) => ({ to, text: pieces.join('\n\n') })),
    nearMiss,
  };
}

/** The members that a line starts with, and what follows them. */
export function mentionsIn(line: string, members: string[]): { to: string[]; rest: string } {
  const to: string[] = [];
  let rest = line;
  for (let match = MENTION.exec(rest); match; match = MENTION.exec(rest)) {
    const name = (match[1] as string).toLowerCase();
    if (!members.includes(name)) break;
    to.push(name);
    rest = rest.slice(match[0].length).replace(/^(and|&)\s+(?=(\*\*)?@)/, '');
  }
  return { to, rest };
}

function fenceAfter(line: string, open: string | undefined): string | undefined {
  const [, marks, info = ''] = FENCE.exec(line) ?? [];
  if (!open) return marks;
  return marks?.startsWith(open) && info.trim() === '' ? undefined : open;
}
