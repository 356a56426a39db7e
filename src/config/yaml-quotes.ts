// The library joins a text in double quotes character by character, and each then takes 32 bytes for as long as the
// text lives. So long ones are read here, and the library gets blanks in their place.
import { CST, type Document, visit } from 'yaml';
import { bestEffort } from '../os/files.js';

const LONG_FROM_CHARS = 64;

/** Blanks the long values in double quotes, and puts their texts in `texts`, by offset. */
export function takeQuoted(document: CST.Document, texts: Map<number, string>): void {
  CST.visit(document, ({ value: token }) => {
    if (token?.type !== 'double-quoted-scalar' || token.source.length < LONG_FROM_CHARS) return;
    // Most are JSON too. The copy is in one piece, and a faulty text is left for the library to explain.
    const text =
      bestEffort(() => JSON.parse(token.source) as string) ??
      bestEffort(() => structuredClone(CST.resolveAsScalar(token).value));
    if (text === undefined) return;
    texts.set(token.offset, text);
    token.source = `"${' '.repeat(token.source.length - 2)}"`;
  });
}

export function restoreQuoted(document: Document, texts: Map<number, string>): void {
  visit(document, {
    Scalar(_, scalar) {
      const text = scalar.type === 'QUOTE_DOUBLE' ? texts.get(scalar.range?.[0] ?? -1) : undefined;
      if (text !== undefined) scalar.value = scalar.source = text;
    },
  });
}
