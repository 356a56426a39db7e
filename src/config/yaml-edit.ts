import { isDeepStrictEqual } from 'node:util';
import { type Document, isAlias, isCollection, isMap, isNode, isScalar, isSeq, type Node } from 'yaml';
import { messageOf, misuse } from '../model/error.js';
import { invalidAt } from './place.js';
import { MASKED } from './secrets.js';
import { Yaml } from './yaml.js';

/** The text with a new value at those keys, and with the comments and the style of all that stays. */
export function withValue(path: string, text: string, keys: string[], value: unknown): string {
  const { document } = new Yaml(text.replaceAll('\r\n', '\n'), (line, problem) => invalidAt(path, line, problem));
  const whole = keys.reduceRight((inner, key, depth) => {
    const node = depth === 0 ? document.contents : document.getIn(keys.slice(0, depth), true);
    return { ...(isNode(node) ? node.toJS(document) : {}), [key]: inner };
  }, value);
  document.contents = merged(document, document.contents, JSON.parse(JSON.stringify(whole)));
  try {
    const edited = document.toString({
      lineWidth: 0,
      flowCollectionPadding: !/[[{][^\s\]}]/.test(text.replace(/\$?\{\w+\}/g, '')) || /\{ /.test(text),
    });
    return text.includes('\r\n') ? edited.replaceAll('\n', '\r\n') : edited;
  } catch (error) {
    throw misuse(`${path} cannot be changed so: ${messageOf(error)}`, 'Edit the file itself');
  }
}

/** Whether a value that was shown with its secrets masked is still that. */
function isSame(before: unknown, now: unknown): boolean {
  if (now === MASKED) return before !== undefined;
  if (!before || !now || typeof before !== 'object' || typeof now !== 'object') return before === now;
  const hasSameKeys =
    Array.isArray(before) === Array.isArray(now) &&
    isDeepStrictEqual(Object.keys(before).sort(), Object.keys(now).sort());
  return hasSameKeys && Object.entries(now).every(([key, value]) => isSame(before[key as never], value));
}

function merged(document: Document, node: unknown, value: unknown): Node {
  const plain = (one: unknown): unknown => (isNode(one) ? one.toJS(document) : one);
  if (isNode(node) && isSame(plain(node), value)) return node;
  // What an alias or an anchor shares with others must not change for them.
  const isOwn = isCollection(node) && !node.anchor;
  if (isOwn && isSeq(node) && Array.isArray(value)) {
    const left = [...node.items];
    const take = (index: number): unknown => (index === -1 ? undefined : left.splice(index, 1)[0]);
    const kept = value.map((item) => take(left.findIndex((old) => isSame(plain(old), item))));
    // Only where none came or went can an item be told for the edited form of an old one.
    const isEdit = value.length === node.items.length;
    node.items = value.map((item, index) => kept[index] ?? merged(document, isEdit ? left.shift() : undefined, item));
    return node;
  }
  if (isOwn && isMap(node) && value && typeof value === 'object' && !Array.isArray(value)) {
    const before = plain(node) as Record<string, unknown>;
    const keyOf = ({ key }: { key: unknown }): string =>
      isScalar(key) ? (key.source ?? String(key.value)) : String(key);
    node.items = node.items.filter((pair) => keyOf(pair) === '<<' || Object.hasOwn(value, keyOf(pair)));
    if (node.items.length === 0) node.flow = false;
    for (const [key, inner] of Object.entries(value)) {
      const pair = node.items.find((one) => keyOf(one) === key);
      if (pair) pair.value = merged(document, pair.value, inner);
      else if (!Object.hasOwn(before, key) || !isSame(before[key], inner)) node.add(document.createPair(key, inner));
    }
    return node;
  }
  const fresh = document.createNode(value);
  const { comment, commentBefore, spaceBefore } = isNode(node) && !isAlias(node) ? node : ({} as Node);
  return Object.assign(fresh, { comment, commentBefore, spaceBefore });
}
