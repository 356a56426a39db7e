/**
 * The JSON in an answer: all of it, a fenced block, or what fills its last lines. JSON within a sentence does not
 * count, since "see note [1]" is no list.
 */
export function jsonIn(answer: string): { value: unknown } | undefined {
  const fenced = answer.split(/^[ \t]*```[\w ]*\r?$/m).filter((_, index) => index % 2 === 1);
  const lastLines = answer.slice(Math.max(0, answer.search(/^[[{]/m)));
  for (const text of [answer, ...fenced.reverse(), lastLines]) {
    try {
      return { value: JSON.parse(text) };
    } catch {
      // The next reading may do.
    }
  }
  return undefined;
}
