/** The JSON in an answer. Models wrap it in a fence or in a sentence however they are asked. */
export function jsonIn(answer: string): { value: unknown } | undefined {
  const fenced = answer.split(/^[ \t]*```[\w ]*\r?$/m).filter((_, index) => index % 2 === 1);
  const between = (open: string, close: string): string =>
    answer.slice(answer.indexOf(open), answer.lastIndexOf(close) + 1);
  const isListFirst = answer.includes('[') && answer.indexOf('[') < answer.indexOf('{');
  const spans = [between('{', '}'), between('[', ']')];
  for (const text of [answer, ...fenced.reverse(), ...(isListFirst ? spans.reverse() : spans)]) {
    try {
      return { value: JSON.parse(text) };
    } catch {
      // The next reading may do.
    }
  }
  return undefined;
}
