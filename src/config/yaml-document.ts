// The parser takes hundreds of bytes for each token, so a text is refused as soon as it is seen to be too much.
import { Composer, type CST, type Document, Lexer, type LineCounter, Parser, YAMLParseError } from 'yaml';
import { MAX_GROUP_TASKS, MAX_YAML_DEPTH, MAX_YAML_PIECES } from '../model/limits.js';
import { restoreQuoted, takeQuoted } from './yaml-quotes.js';

export type Refuse = (offset: number, problem: string) => never;

export function documentOf(source: string, lines: LineCounter, tooLarge: Refuse): Document {
  const composer = new Composer({ merge: true, uniqueKeys: false, logLevel: 'error' });
  const quoted = new Map<number, string>();
  const tokens = tokensOf(source, lines, tooLarge).map((token) => {
    if (token.type === 'document') takeQuoted(token, quoted);
    return token;
  });
  const [document, second] = composer.compose(tokens, true, source.length);
  if (quoted.size > 0) restoreQuoted(document as Document, quoted);
  if (second) {
    const [start, end] = second.range;
    document?.errors.push(
      new YAMLParseError([start, end], 'MULTIPLE_DOCS', 'a second document starts here; make them one'),
    );
  }
  return document as Document;
}

function* tokensOf(source: string, lines: LineCounter, tooLarge: Refuse): Generator<CST.Token> {
  let pieces = 0;
  const count = (offset: number): void => {
    if (++pieces > MAX_YAML_PIECES) tooLarge(offset, 'the file has too many lines and values for YAML; use JSON');
  };
  lines.addNewLine(0);
  const parser = new Parser((offset) => {
    lines.addNewLine(offset);
    count(offset);
  });
  for (const lexeme of new Lexer().lex(source)) {
    yield* parser.next(lexeme);
    count(parser.offset);
    if (parser.stack.length > MAX_YAML_DEPTH) tooLarge(parser.offset, 'lists and mappings are nested too deeply');
    const open = parser.stack.at(-1);
    if (open && 'items' in open && isOverfull(open))
      tooLarge(open.offset, `more than ${MAX_GROUP_TASKS.toLocaleString('en')} tasks, or other entries, start here`);
  }
  yield* parser.end();
}

/** The last item may be just a comment or a comma. */
function isOverfull({ items }: CST.BlockMap | CST.BlockSequence | CST.FlowCollection): boolean {
  const extra = items[MAX_GROUP_TASKS];
  if (!extra) return false;
  return (
    items.length > MAX_GROUP_TASKS + 1 || !!(extra.key ?? extra.value) || extra.start.at(-1)?.type === 'seq-item-ind'
  );
}
