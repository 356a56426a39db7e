/** A line of `--print-logs`: `key=value` pairs, with quotes where needed. The last may have been cut short. */
export function parseLogLine(line: string): Map<string, string> | undefined {
  if (!/^timestamp=\S+ level=/.test(line)) return undefined;
  const fields = new Map<string, string>();
  for (const [, key = '', quoted, bare = ''] of line.matchAll(/(?:^| )([\w.]+)=(?:"((?:[^"\\]|\\.)*)"?|(\S*))/g)) {
    // What follows a line break is a stack.
    fields.set(key, quoted?.split(/\\n +at /)[0]?.replace(/\\(.)/g, (_, next) => (next === 'n' ? ' ' : next)) ?? bare);
  }
  return fields;
}
