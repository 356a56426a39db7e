// Which parts of a YAML text have to change for it to mean a new value.
import { isDeepStrictEqual } from 'node:util';
import {
  type Document,
  isMap,
  isNode,
  isScalar,
  isSeq,
  type Node,
  type Pair,
  visit,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml';
import { misuse } from '../model/error.js';
import { invalidAt } from './place.js';
import { Yaml } from './yaml.js';
import { type Collection, type Item, type Splice, Splicer, type Style, styleOf } from './yaml-splice.js';

type Mapping = Record<string, unknown>;

/** Each step parses the text anew, which bounds how long the server is kept busy. */
const MOST_PARSED_CHARS = 20_000_000;

/** The text with a new value at those keys, or none for `undefined`. All else means what it did, and stays as typed. */
export function withValue(path: string, text: string, keys: string[], value: unknown): string {
  const read = (source: string): Yaml => new Yaml(source, (line, problem) => invalidAt(path, line, problem));
  // As the config would read it, where a number in `env` is a text.
  const alone = read(JSON.stringify(put({}, keys, value))).value();
  const typed = keys.reduce((outer, key) => own(outer, key), alone);
  const wanted = put(read(text).value(), keys, typed);
  const bom = text.startsWith('\ufeff') ? '\ufeff' : '';
  const body = text.slice(bom.length);
  // Not every text can stand as a block in every place.
  for (const hasBlockTexts of [true, false]) {
    const edited = approach(body, wanted, { ...styleOf(body), hasBlockTexts }, read);
    if (edited !== undefined) return bom + edited;
  }
  throw misuse(`${path} is written in a way that this change would break`, 'Edit the file itself; nothing was saved');
}

function isMapping(value: unknown): value is Mapping {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function own(outer: unknown, key: string): unknown {
  return isMapping(outer) && Object.hasOwn(outer, key) ? outer[key] : undefined;
}

/** A copy, since aliases share their objects. */
function put(outer: unknown, [key, ...deeper]: string[], value: unknown): unknown {
  if (key === undefined) return value;
  const copy = { ...(isMapping(outer) ? outer : {}), [key]: put(own(outer, key), deeper, value) };
  if (copy[key] === undefined) delete copy[key];
  return copy;
}

/** One difference at a time, so that what a step does to others by way of an anchor is undone by the next. */
function approach(start: string, wanted: unknown, style: Style, read: (text: string) => Yaml): string | undefined {
  const seen = new Set<string>();
  let [text, parsed] = [start, 0];
  try {
    while (!seen.has(text) && parsed < MOST_PARSED_CHARS) {
      seen.add(text);
      parsed += text.length;
      const yaml = read(text);
      const now = yaml.value();
      if (isDeepStrictEqual(now, wanted)) return text;
      const splicer = new Splicer(text, style);
      const step = stepFor(splicer, yaml.document.contents, now, wanted) ?? [splicer.whole(yaml.document, wanted)];
      const freed = withoutAliasesInto(step, yaml.document, splicer);
      text = splicer.apply(freed.length > 0 ? freed : step);
    }
  } catch {
    // A step left no valid YAML, which is a failure like the others.
  }
  return undefined;
}

/** An alias is written out before its anchor goes. */
function withoutAliasesInto(step: Splice[], document: Document, splicer: Splicer): Splice[] {
  const splices: Splice[] = [];
  visit(document, {
    Alias(_, alias) {
      const target = alias.resolve(document);
      const at = target?.range?.[0] ?? -1;
      if (step.some(({ from, to }) => from < at && at < to))
        splices.push(splicer.inline(alias, target?.toJS(document)));
    },
  });
  return splices;
}

/** `undefined` if the node has to be replaced as a whole. */
function stepFor(splicer: Splicer, node: unknown, now: unknown, wanted: unknown): Splice[] | undefined {
  if (isMap(node) && node.items.length > 0 && isMapping(now) && isMapping(wanted))
    return stepInMap(splicer, node as YAMLMap<Node, Node>, now, wanted);
  if (isSeq(node) && node.items.length > 0 && Array.isArray(now) && Array.isArray(wanted))
    return stepInList(splicer, node as YAMLSeq<Node>, now, wanted);
  return undefined;
}

function stepInItem(splicer: Splicer, parent: Collection, item: Item, now: unknown, wanted: unknown): Splice[] {
  return stepFor(splicer, isNode(item) ? item : item.value, now, wanted) ?? [splicer.replace(parent, item, wanted)];
}

function keyOf({ key }: Pair): string {
  return isScalar(key) && typeof key.value === 'symbol' ? '<<' : String(isScalar(key) ? key.value : key);
}

function stepInMap(splicer: Splicer, map: YAMLMap<Node, Node>, now: Mapping, wanted: Mapping): Splice[] | undefined {
  const pairAt = (key: string): Item | undefined => map.items.find((pair) => keyOf(pair) === key);
  const changed = Object.keys(wanted).filter((key) => !isDeepStrictEqual(own(now, key), wanted[key]));
  const added = changed.filter((key) => !pairAt(key));
  if (added.length > 0) return [splicer.append(map, Object.fromEntries(added.map((key) => [key, wanted[key]])))];
  const [key] = changed;
  if (key !== undefined) return stepInItem(splicer, map, pairAt(key) as Item, own(now, key), wanted[key]);
  const gone = Object.keys(now).find((name) => !Object.hasOwn(wanted, name)) as string;
  // An inherited key goes only with its merge. The next step puts back the others.
  const pair = pairAt(gone) ?? pairAt('<<');
  return pair && map.items.length > 1 ? [splicer.remove(map, pair)] : undefined;
}

function stepInList(splicer: Splicer, list: YAMLSeq<Node>, now: unknown[], wanted: unknown[]): Splice[] | undefined {
  if (wanted.length === 0) return undefined;
  const index = now.findIndex((value, at) => !isDeepStrictEqual(value, wanted[at]));
  const item = list.items[index];
  if (!item) return [splicer.append(list, wanted.slice(now.length))];
  const later = (values: unknown[], value: unknown): number =>
    values.findIndex((other, at) => at > index && isDeepStrictEqual(other, value));
  const [successor, isStillWanted] = [list.items[later(now, wanted[index])], later(wanted, now[index]) !== -1];
  if (successor && isStillWanted) return splicer.swap(list, item, successor);
  if (successor || index >= wanted.length) return [splicer.remove(list, item)];
  if (isStillWanted) return [splicer.insertBefore(list, item, wanted[index])];
  return stepInItem(splicer, list, item, now[index], wanted[index]);
}
