/** The whole pieces of a body that keeps coming, as many at a time as have arrived. */
export async function* piecesOf({ body }: Response, separator: string): AsyncGenerator<string[]> {
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ''; reader;) {
    const { value, done } = await reader.read();
    if (done) return;
    const pieces = (rest + value).split(separator);
    rest = pieces.pop() ?? '';
    yield pieces;
  }
}
