import { asLimit, Yaml } from '../config/yaml.js';
import { messageOf } from '../model/error.js';
import { MAX_GROUP_TASKS } from '../model/limits.js';
import { bestEffort } from '../os/files.js';
import { tooManyTasks } from './brief.js';
import { checkJson, STRING } from './json-check.js';

/** A plan's data, in whichever form it was written. */
export interface Source {
  value: unknown;
  lineOf(keys: PropertyKey[]): number;
}

type Invalid = (line: number, problem: string) => Error;

export function readSource(text: string, invalid: Invalid): Source {
  if (!/\S/.test(text)) throw invalid(1, 'the plan is empty');
  checkJson(
    text,
    (offset, problem) => {
      throw invalid(lineAt(text, offset), problem);
    },
    (offset, problem) => {
      throw asLimit(invalid(lineAt(text, offset), problem));
    },
  );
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
      text.replace(STRING, (whole, _, colon) => (colon ? whole : '""')),
      invalid,
    );
  return { value, lineOf: (keys) => bestEffort(() => outline().lineOf(keys)) ?? 1 };
}

function readJsonLines(text: string, invalid: Invalid): Source {
  const [value, offsets]: [unknown[], number[]] = [[], []];
  for (const { 0: line, index } of text.matchAll(/\S[^\r\n]*/g)) {
    if (offsets.push(index) > MAX_GROUP_TASKS) throw tooManyTasks();
    try {
      value.push(JSON.parse(line));
    } catch (error) {
      throw invalid(lineAt(text, index), `this line is not JSON: ${messageOf(error)}`);
    }
  }
  return { value, lineOf: ([index]) => lineAt(text, offsets[Number(index)]) };
}

/** With no list of the lines, as there may be millions. */
function lineAt(text: string, offset = 0): number {
  return text
    .slice(0, offset)
    .matchAll(/\r\n?|\n/g)
    .reduce((line) => line + 1, 1);
}
