import {
  type Document,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  type Scalar,
  visit,
  type YAMLMap,
} from 'yaml';
import { messageOf, SubagentError } from '../model/error.js';
import { MAX_ALIASED_BYTES } from '../model/limits.js';
import { documentOf, type Refuse } from './yaml-document.js';
import { causeOf, slipIn } from './yaml-slips.js';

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

/** 007, 1.10 and True stay as typed in a variable or on a command line. */
function keepAsTyped(scalar: Scalar, above: readonly unknown[]): void {
  const isUnder = (keys: string[]): boolean => above.some((node) => isPair(node) && keys.includes(String(node.key)));
  const isRespelt = typeof scalar.value === 'boolean' && scalar.source !== String(scalar.value);
  if (typeof scalar.value === 'number' ? isUnder(TEXT_KEYS) : isRespelt && isUnder(['env']))
    scalar.value = scalar.source;
}

export function asLimit({ message }: Error): SubagentError {
  return new SubagentError('limit_exceeded', message, 'Split it into several files');
}

/** A YAML document that knows on which line each key stands. */
export class Yaml {
  readonly document: Document;
  private readonly lines = new LineCounter();

  constructor(
    text: string,
    private readonly invalidAt: (line: number, problem: string) => Error,
  ) {
    const source = text.replace(/\r(?!\n)/g, '\n');
    const fence = /^\s*(?=```)/.exec(source)?.[0];
    if (fence !== undefined)
      throw invalidAt(fence.split('\n').length, 'it is inside a Markdown fence; remove the ``` lines');
    this.document = documentOf(source, this.lines, this.tooLarge);
    const [error] = this.document.errors;
    if (error) {
      const { line } = this.lines.linePos(error.pos[0]);
      const around = source.slice(this.lines.lineStarts[line - 2], this.lines.lineStarts[line]);
      throw invalidAt(line, causeOf(error, around));
    }
    this.checkNodes(source);
  }

  private readonly refuse: Refuse = (offset, problem) => {
    throw this.invalidAt(this.lines.linePos(offset).line, problem);
  };

  private readonly tooLarge: Refuse = (offset, problem) => {
    throw asLimit(this.invalidAt(this.lines.linePos(offset).line, problem));
  };

  private checkNodes(source: string): void {
    /** By anchor: how long its node is, with the aliases in it written out. */
    const sizes = new Map<string, number>();
    const measure = ({ anchor, range }: Node): void => void (anchor && range && sizes.set(anchor, range[1] - range[0]));
    let aliased = 0;
    visit(this.document, {
      Collection: (_, collection) => {
        measure(collection);
        if (isMap(collection)) this.refuseRepeatedKey(collection);
      },
      Scalar: (key, scalar, above) => {
        measure(scalar);
        const slip = slipIn(scalar, key === 'key', above, source);
        if (slip) this.refuse(scalar.range?.[0] ?? 0, slip);
        keepAsTyped(scalar, above);
      },
      Alias: (_, { source: name, range }, above) => {
        const offset = range?.[0] ?? 0;
        const size = sizes.get(name) ?? this.refuse(offset, `the alias *${name} has no anchor`);
        for (const { anchor } of above.filter(isNode)) if (anchor) sizes.set(anchor, (sizes.get(anchor) ?? 0) + size);
        aliased += size;
        if (aliased > MAX_ALIASED_BYTES) this.tooLarge(offset, 'the aliases stand for more than 100 MB');
      },
    });
  }

  /** The library's own check compares each key with every other. */
  private refuseRepeatedKey({ items }: YAMLMap): void {
    const seen = new Set<unknown>();
    for (const key of items.map((pair) => pair.key).filter(isScalar)) {
      if (seen.has(key.value)) this.refuse(key.range?.[0] ?? 0, `${key.source} is there twice; keys must be unique`);
      seen.add(key.value);
    }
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
