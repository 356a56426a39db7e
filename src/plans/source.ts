import { Yaml } from '../config/yaml.js';
import { messageOf } from '../model/error.js';
import { MAX_GROUP_TASKS } from '../model/limits.js';
import { bestEffort } from '../os/files.js';
import { tooManyTasks } from './brief.js';

/** A plan's data, in whichever form it was written. */
export interface Source {
  value: unknown;
  lineOf(keys: PropertyKey[]): number;
}

type Invalid = (line: number, problem: string) => Error;

const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"(\s*:)?/g;
const TWICE = 'an object has the same key twice';

export function readSource(text: string, invalid: Invalid): Source {
  // JSON is YAML too, but a hundred times slower read that way, so that is left for finding an error's line.
  const json = bestEffort(() => JSON.parse(text));
  const [, firstLine = '', next] = /^\s*(\{[^\r\n]*)\s*(\S?)/.exec(text) ?? [];
  const first = next ? bestEffort(() => JSON.parse(firstLine)) : firstLine && json;
  const isLines = first
    ? !('tasks' in first)
    : next === '{' && !json && /\}\W*$/.test(firstLine) && !firstLine.includes('tasks');
  if (isLines) return readJsonLines(text, invalid);
  if (json) return fromJson(text, json, invalid);
  const yaml = new Yaml(text, invalid);
  return { value: yaml.value(), lineOf: (keys) => yaml.lineOf(keys) };
}

function fromJson(text: string, value: unknown, invalid: Invalid): Source {
  const outline = (): Yaml =>
    new Yaml(
      text.replace(STRING, (whole, colon) => (colon ? whole : '""')),
      invalid,
    );
  if (repeatsKey(text, value)) {
    // It names the line.
    outline();
    throw invalid(1, TWICE);
  }
  return { value, lineOf: (keys) => bestEffort(() => outline().lineOf(keys)) ?? 1 };
}

function readJsonLines(text: string, invalid: Invalid): Source {
  const [value, offsets]: [unknown[], number[]] = [[], []];
  const lineAt = (offset = 0): number => countOf(text.slice(0, offset).matchAll(/\r\n?|\n/g)) + 1;
  for (const { 0: line, index } of text.matchAll(/\S[^\r\n]*/g)) {
    if (offsets.push(index) > MAX_GROUP_TASKS) throw tooManyTasks();
    try {
      value.push(JSON.parse(line));
    } catch (error) {
      throw invalid(lineAt(index), `this line is not JSON: ${messageOf(error)}`);
    }
    if (repeatsKey(line, value.at(-1))) throw invalid(lineAt(index), TWICE);
  }
  return { value, lineOf: ([index]) => lineAt(offsets[Number(index)]) };
}

/** `JSON.parse` keeps the last of two, so a first `verify` or `after` would be lost. */
function repeatsKey(text: string, value: unknown): boolean {
  const keysIn = (json: string): number => countOf(json.matchAll(STRING), ([, colon]) => colon);
  return bestEffort(() => keysIn(text) > keysIn(JSON.stringify(value))) === true;
}

/** With no list of them, as there may be millions. */
function countOf<Item>(items: Iterable<Item>, counts: (item: Item) => unknown = Boolean): number {
  let count = 0;
  for (const item of items) if (counts(item)) count++;
  return count;
}
