// Slips of people and their editors, which YAML would read as something else or explain badly.
import { isCollection, isPair, type Scalar } from 'yaml';

const NO_BREAK_SPACE = 'it has a no-break space, as from a web page; type a plain one';
/** All of it, or up to a comma that has ended it. A sentence may begin with a quoted word. */
const CURLY_QUOTED = /^([\u201c\u201e][^\u201c\u201d]*[\u201c\u201d]?|\u2018([^\u2019]*|.*\u2019))$/;
const COMMENT = '// starts no comment here; remove it';
const BACKSLASH = 'a backslash in double quotes starts an escape; double it, or write a path with /';

/** Whether a text with these nodes above it is a plan's prompt, with its key or bare in the list of tasks. */
function isPrompt(above: readonly unknown[]): boolean {
  const pair = above.findLast(isPair);
  return !pair || ['prompt', 'tasks'].includes(String(pair.key));
}

/** Why a scalar that YAML accepts is not what its author meant. */
export function slipIn(scalar: Scalar, isKey: boolean, above: readonly unknown[], source: string): string | undefined {
  const [start = 0, end = 0] = scalar.range ?? [];
  const typed = source.slice(start, end);
  // As in `verify: ! grep TODO`, which would check the opposite.
  if (scalar.tag?.startsWith('!')) return `YAML would drop the ${scalar.tag}; quote the value`;
  if (scalar.type === 'QUOTE_DOUBLE') return /(?<!\\)(\\\\)*\\[abefv]\w/.test(typed) ? BACKSLASH : undefined;
  if (scalar.type !== 'PLAIN') return undefined;
  const [isProse, inBrackets] = [!isKey && isPrompt(above), above.findLast(isCollection)?.flow];
  if (isProse && /^[ \t]+#\w/.test(source.slice(end, end + 4)))
    return 'YAML would drop the # and what follows; quote the prompt';
  if ((inBrackets || above.length === 1) && /^\/\/\s/.test(typed)) return COMMENT;
  if ((inBrackets || !isProse) && CURLY_QUOTED.test(typed))
    return 'curly quotes are no quotes to YAML; type straight ones';
  return !isProse && /^\u00a0|\u00a0$/.test(typed) ? NO_BREAK_SPACE : undefined;
}

/** The parser's message, or the cause where the lines `around` the error show it. */
export function causeOf({ code, message }: { code: string; message: string }, around: string): string {
  if (code === 'BAD_DQ_ESCAPE') return BACKSLASH;
  if (/(^|[:-])\u00a0/m.test(around)) return `${message}: ${NO_BREAK_SPACE}`;
  return /(^|\s)\/\/\s/.test(around) ? `${message}: ${COMMENT}` : message;
}
