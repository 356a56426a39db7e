import { type Document, isMap, isPair, isScalar, isSeq, LineCounter, type Node, parseDocument, visit } from 'yaml';
import { messageOf } from '../model/error.js';

const TEXT_KEYS = [
  'env',
  'command',
  'resume_args',
  'arg',
  'model',
  'models',
  'id',
  'task_id',
  'after',
  'prompt',
  'label',
  'next',
  'headers',
];

/** Whether a text with these nodes above it is a plan's prompt, with its key or bare in the list of tasks. */
function isPrompt(above: readonly unknown[]): boolean {
  const pair = above.findLast(isPair);
  return !pair || ['prompt', 'tasks'].includes(String(pair.key));
}

/** A YAML document that knows on which line each key stands. */
export class Yaml {
  readonly document: Document;
  private readonly lines = new LineCounter();

  constructor(
    text: string,
    private readonly invalidAt: (line: number, problem: string) => Error,
  ) {
    const options = { lineCounter: this.lines, prettyErrors: false, merge: true, logLevel: 'error' } as const;
    const source = text.replace(/\r(?!\n)/g, '\n');
    const document = parseDocument(source, options);
    this.document = document;
    const [error] = document.errors;
    const problem = error?.code === 'MULTIPLE_DOCS' ? 'a second document starts here; make them one' : error?.message;
    if (error) throw invalidAt(this.lines.linePos(error.pos[0]).line, problem as string);
    const anchors = new Set<string | undefined>();
    visit(document, {
      Collection: (_, { anchor }) => void anchors.add(anchor),
      // As typed: 007 and 1.10 are not numbers in a variable or on a command line.
      Scalar: (_, scalar, above) => {
        anchors.add(scalar.anchor);
        if (
          scalar.type === 'PLAIN' &&
          /^[ \t]+#\w/.test(source.slice(scalar.range?.[1], (scalar.range?.[1] ?? 0) + 4)) &&
          isPrompt(above)
        )
          throw invalidAt(
            this.lines.linePos(scalar.range?.[0] ?? 0).line,
            'YAML would drop the # and what follows; quote the prompt',
          );
        const isText = (): boolean => above.some((node) => isPair(node) && TEXT_KEYS.includes(String(node.key)));
        if (typeof scalar.value === 'number' && isText()) scalar.value = scalar.source;
      },
      Alias: (_, { source: name, range }) => {
        if (!anchors.has(name))
          throw invalidAt(this.lines.linePos(range?.[0] ?? 0).line, `the alias *${name} has no anchor`);
      },
    });
  }

  value(): unknown {
    try {
      // Each task of a large plan may use one anchor. Aliases of aliases multiply, and soon pass this.
      return this.document.toJS({ maxAliasCount: 100_000 });
    } catch (error) {
      throw this.invalidAt(1, messageOf(error));
    }
  }

  /** The line of the innermost of these keys that is there. */
  lineOf(keys: PropertyKey[]): number {
    let [node, offset]: [unknown, number] = [this.document.contents, 0];
    for (const key of keys) {
      const pair = isMap(node)
        ? node.items.find((item) => isScalar(item.key) && String(item.key.value) === key)
        : undefined;
      const item = isSeq(node) ? node.items[Number(key)] : undefined;
      offset = ((pair?.key ?? item) as Node | undefined)?.range?.[0] ?? offset;
      node = pair?.value ?? item;
    }
    return this.lines.linePos(offset).line;
  }
}
