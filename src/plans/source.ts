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

export function readSource(text: string, invalid: Invalid): Source {
  const fence = /^\s*(?=```)/.exec(text)?.[0];
  if (fence !== undefined)
    throw invalid(fence.split('\n').length, 'the plan is inside a Markdown fence; remove the ``` lines');
  const firstLine = bestEffort(() => JSON.parse(/^\s*(\{.*)/.exec(text)?.[1] ?? ''));
  if (firstLine && !('tasks' in firstLine)) return readJsonLines(text, invalid);
  // JSON is YAML too, but a hundred times slower read that way, so that is left for finding an error's line.
  const json = bestEffort(() => JSON.parse(text));
  if (json) return { value: json, lineOf: (keys) => bestEffort(() => new Yaml(text, invalid).lineOf(keys)) ?? 1 };
  if (/^\s*\{(?!.*tasks).*[\r\n]+\{/.test(text)) return readJsonLines(text, invalid);
  if (hasTooManyItems(text)) throw tooManyTasks();
  const yaml = new Yaml(text, invalid);
  return { value: yaml.value(), lineOf: (keys) => yaml.lineOf(keys) };
}

function readJsonLines(text: string, invalid: Invalid): Source {
  const [value, lines]: [unknown[], number[]] = [[], []];
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    if (line.trim() === '') continue;
    if (lines.push(index + 1) > MAX_GROUP_TASKS) throw tooManyTasks();
    try {
      value.push(JSON.parse(line));
    } catch (error) {
      throw invalid(index + 1, `this line is not JSON: ${messageOf(error)}`);
    }
  }
  return { value, lineOf: ([index]) => lines[Number(index)] ?? 1 };
}

/** Parsing 20 MB of YAML takes half a minute, so the items of its list of tasks are counted first. */
function hasTooManyItems(text: string): boolean {
  // Within brackets they can only be estimated, so that leaves room for prompts that quote the word.
  if ((text.match(/[{,]\s*["']?prompt["']?:/g)?.length ?? 0) > 2 * MAX_GROUP_TASKS) return true;
  const list = text.slice(Math.max(0, text.search(/^tasks:/m)));
  const indent = /^( *)-\s/m.exec(list)?.[1];
  return indent !== undefined && (list.match(new RegExp(`^${indent}-\\s`, 'gm'))?.length ?? 0) > MAX_GROUP_TASKS;
}
