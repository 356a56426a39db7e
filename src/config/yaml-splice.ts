// Changes to single nodes of a YAML text, which leave every other byte as it is.
import {
  type Document,
  isCollection,
  isMap,
  isNode,
  isScalar,
  type Node,
  type Pair,
  stringify,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml';
import { bestEffort } from '../os/files.js';

export type Collection = YAMLMap<Node, Node> | YAMLSeq<Node>;
export type Item = Node | Pair<Node, Node>;

export interface Splice {
  from: number;
  to: number;
  text: string;
}

export interface Style {
  isJson: boolean;
  /** One level of it. */
  indent: string;
  newline: string;
  /** Whether a new text of several lines may be written with `|`. */
  hasBlockTexts?: boolean;
}

const UNFOLDED = { lineWidth: 0, doubleQuotedAsJSON: true, aliasDuplicateObjects: false } as const;

export function styleOf(text: string): Style {
  const isJson = bestEffort(() => JSON.parse(text)) instanceof Object;
  const indent = /^[ \t]+(?=[^\s#-])/m.exec(text.replace(/^ *- .*(\r?\n +.*)*/gm, ''))?.[0] ?? (isJson ? '' : '  ');
  return { isJson, indent, newline: text.includes('\r\n') ? '\r\n' : '\n' };
}

export class Splicer {
  constructor(
    private readonly text: string,
    private readonly style: Style,
  ) {}

  apply(splices: Splice[]): string {
    return splices
      .toSorted((a, b) => b.from - a.from)
      .reduce(
        (all, { from, to, text }) => all.slice(0, from) + text.replace(/\r?\n/g, this.style.newline) + all.slice(to),
        this.text,
      );
  }

  /** For a document that has nothing in it to keep but comments. */
  whole({ contents }: Document, value: unknown): Splice {
    if (contents && this.start(contents) < this.end(contents))
      return this.style.isJson ? this.inline(contents, value) : this.over(contents, this.block(value, 0));
    const { length } = this.text;
    return { from: length, to: length, text: `${/[^\n]$/.test(this.text) ? '\n' : ''}${this.block(value, 0)}\n` };
  }

  inline(node: Node, value: unknown): Splice {
    return this.over(node, this.flow(value, this.start(node)));
  }

  replace(parent: Collection, item: Item, value: unknown): Splice {
    const node = isNode(item) ? item : item.value;
    if (parent.flow && node) return this.inline(node, value);
    const [column, end] = [this.column(this.start(parent)), this.end(item)];
    const block = this.block(isNode(item) ? [value] : { k: value }, column, end).slice(1);
    const isWord = node && !isCollection(node) && this.start(node) < end && !block.includes('\n');
    if (isWord) return this.over(node, block.replace(/^:? +/, ''));
    const from = isNode(item) ? this.head(parent, item) + 1 : this.end(item.key);
    // A comment after the old value stays on the first line, where it cannot become part of a text.
    const to = this.lineEnd(end);
    const comment = this.text.slice(end, to);
    return { from, to, text: block.replace(/$/m, () => comment) };
  }

  /** `more` is a mapping for a mapping, and a list for a list. */
  append(parent: Collection, more: object): Splice {
    const last = parent.items.at(-1) as Item;
    if (parent.flow) {
      const [at, gap] = [this.end(last), `,${this.gapBefore(last)}`];
      const items = Object.entries(more).map(
        ([key, value]) => (isMap(parent) ? `${this.flow(key, 0)}: ` : '') + this.flow(value, this.start(last)),
      );
      return { from: at, to: at, text: gap + items.join(gap) };
    }
    const [at, column] = [this.lineEnd(this.end(last)), this.column(this.start(parent))];
    return { from: at, to: at, text: `\n${' '.repeat(column)}${this.block(more, column, at)}` };
  }

  insertBefore(list: YAMLSeq<Node>, item: Node, value: unknown): Splice {
    if (list.flow) {
      const at = this.start(item);
      return { from: at, to: at, text: `${this.flow(value, at)},${this.gapBefore(item)}` };
    }
    const [{ from }, column] = [this.withComments(list, item), this.column(this.start(list))];
    return { from, to: from, text: `${' '.repeat(column)}${this.block([value], column)}\n` };
  }

  swap(list: YAMLSeq<Node>, one: Node, other: Node): Splice[] {
    const [a, b] = [this.withComments(list, one), this.withComments(list, other)];
    return [
      { ...a, text: b.text },
      { ...b, text: a.text },
    ];
  }

  /** It must not be the only item. */
  remove(parent: Collection, item: Item): Splice {
    const items: Item[] = parent.items;
    const [previous, next] = [items[items.indexOf(item) - 1], items[items.indexOf(item) + 1] as Item];
    const [from, to] = [this.head(parent, item), this.end(item)];
    if (!parent.flow && this.startsLine(from)) {
      const lineAfter = this.text.indexOf('\n', to) + 1;
      // A file that ends with no line break keeps doing so.
      return lineAfter > 0
        ? { from: this.lineStart(from), to: lineAfter, text: '' }
        : { from: this.lineStart(from) - this.style.newline.length, to: this.text.length, text: '' };
    }
    const gap = previous ? this.text.slice(this.end(previous), from) : this.text.slice(to, this.start(next));
    const text = gap.includes('#') ? gap.replace(/^\s*,/, '') : '';
    return previous ? { from: this.end(previous), to, text } : { from, to: this.start(next), text };
  }

  private over(node: Node, text: string): Splice {
    return { from: this.start(node), to: this.end(node), text };
  }

  /** An item's lines, with the comments right above it. */
  private withComments(list: YAMLSeq<Node>, item: Node): Splice {
    if (list.flow) return this.over(item, this.text.slice(this.start(item), this.end(item)));
    const previous = list.items[list.items.indexOf(item) - 1];
    const floor = previous ? this.end(previous) : 0;
    let from = this.lineStart(this.head(list, item));
    while (this.lineStart(from - 1) > floor && /^ *#/.test(this.text.slice(this.lineStart(from - 1), from)))
      from = this.lineStart(from - 1);
    const to = this.lineEnd(this.end(item));
    return { from, to, text: this.text.slice(from, to) };
  }

  /** `at` is where it will end: a `|` would swallow a comment that follows, if that is indented further. */
  private block(value: unknown, column: number, at = this.text.length): string {
    const commentIndent = /^\s*\n( *)#/.exec(this.text.slice(this.lineEnd(at)))?.[1]?.length ?? 0;
    // Such a text would need `|+`, which swallows the blank lines that follow too.
    const endsInBlankLine = /(\\n|")( |\\t)*\\n( |\\t)*"/.test(JSON.stringify(value));
    const blockQuote = Boolean(this.style.hasBlockTexts) && commentIndent <= column && !endsInBlankLine;
    const options = { ...UNFOLDED, blockQuote, indent: this.style.indent.length };
    // A list's item stands right after its dash, whatever the indentation.
    return stringify(value, Array.isArray(value) ? { ...options, indent: 2 } : options)
      .replace(/\n$/, '')
      .replace(/\n(?=.)/g, `\n${' '.repeat(column)}`);
  }

  private flow(value: unknown, at: number): string {
    if (this.style.isJson)
      return JSON.stringify(value, null, this.style.indent).replaceAll('\n', `\n${this.margin(at)}`);
    // In a list, since a comma is harmless only outside of one.
    const text = stringify([value], { ...UNFOLDED, collectionStyle: 'flow' })
      .trim()
      .slice(1, -1)
      .trim();
    return text.includes('\n') ? JSON.stringify(value) : text;
  }

  private gapBefore(item: Item): string {
    return this.startsLine(this.start(item)) ? `\n${this.margin(this.start(item))}` : ' ';
  }

  /** Where an item starts, with its dash if it has one. */
  private head(parent: Collection, item: Item): number {
    if (parent.flow || isMap(parent)) return this.start(item);
    const column = this.column(this.start(parent));
    let line = this.lineStart(this.start(item));
    while (line > 0 && !/^[ -]*-$/.test(this.text.slice(line, line + column + 1))) line = this.lineStart(line - 1);
    return line + column;
  }

  private start(item: Item): number {
    return (isNode(item) ? item : item.key).range?.[0] ?? 0;
  }

  /** Before any comments and blank lines, which the range of a block has in it. */
  private end(item: Item): number {
    if (!isNode(item)) return this.end(item.value ?? item.key);
    if (isCollection(item) && !item.flow) return this.end(item.items.at(-1) as Item);
    const end = item.range?.[1] ?? 0;
    const kept = this.text.slice(0, end).trimEnd().length;
    return isScalar(item) && item.type?.startsWith('BLOCK') ? this.lineEnd(kept) : kept;
  }

  private lineStart(at: number): number {
    return at <= 0 ? 0 : this.text.lastIndexOf('\n', at - 1) + 1;
  }

  private lineEnd(at: number): number {
    return at + this.text.slice(at).search(/\r?\n|$/);
  }

  private column(at: number): number {
    return at - this.lineStart(at);
  }

  private margin(at: number): string {
    return /^[ \t]*/.exec(this.text.slice(this.lineStart(at), at))?.[0] ?? '';
  }

  private startsLine(at: number): boolean {
    return this.margin(at).length === this.column(at);
  }
}
