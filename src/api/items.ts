import { SubagentError } from '../model/error.js';
import { MAX_GROUP_TASKS, MAX_ITEM_BYTES, MAX_PLAN_BYTES } from '../model/limits.js';
import type { RunOptions } from '../model/options.js';
import { tooManyTasks } from '../plans/brief.js';
import { ignoredAmong } from '../workspace/ignored.js';
import { readTextFile } from './text-file.js';

/** From the first character that shows: a line of Ctrl-Z or a zero-width space looks blank, and is. */
const ITEM = /[^\s\p{Cc}\p{Cf}][^\r\n]*/gu;

/** What `{item}` stands for in each task; `undefined` without `--each` or `--each-line`. */
export async function itemsOf({ each, each_line }: RunOptions, cwd: string): Promise<string[] | undefined> {
  if (each && each_line)
    throw new SubagentError('invalid_usage', '--each contradicts --each-line', 'Give only one of them');
  return each ? matchingFiles(each, cwd) : each_line === undefined ? undefined : linesOf(each_line);
}

async function linesOf(file: string): Promise<string[]> {
  const lines: string[] = [];
  for (const [line] of (await readTextFile('--each-line', file, MAX_PLAN_BYTES)).matchAll(ITEM)) {
    if (Buffer.byteLength(line) > MAX_ITEM_BYTES)
      throw new SubagentError(
        'limit_exceeded',
        `Item ${lines.length + 1} of ${file} is larger than 100 kB`,
        'Keep the material in files, and use --each',
      );
    if (lines.push(line.trimEnd()) > MAX_GROUP_TASKS) throw tooManyTasks();
  }
  if (lines.length > 0) return lines;
  throw new SubagentError('invalid_usage', `--each-line ${file} has no lines`, 'Put one item on each line');
}

/** What git ignores is left out, unless that is all there is, and so was meant. */
async function matchingFiles(patterns: string[], cwd: string): Promise<string[]> {
  const { glob } = await import('tinyglobby');
  const exclusions = patterns.filter((pattern) => pattern.startsWith('!'));
  const files = new Set<string>();
  for (const pattern of patterns.filter((given) => !exclusions.includes(given))) {
    const ignore = pattern.includes('node_modules') ? [] : ['**/node_modules/**'];
    const found = await glob([pattern, ...exclusions].map(withPlainBrackets), {
      cwd,
      ignore,
      expandDirectories: false,
      onlyDirectories: pattern.endsWith('/'),
    });
    const matches = found.map((path) => path.replace(/\/$/, ''));
    const ignored = await ignoredAmong(cwd, matches);
    for (const file of matches) if (!ignored.has(file) || ignored.size === matches.length) files.add(file);
    if (matches.length === 0) throw noMatch(pattern, cwd);
  }
  if (files.size === 0) throw noMatch(patterns.join(' '), cwd);
  return [...files].sort();
}

/** In `app/(shop)/*.ts` they are part of a name, and not the group that the glob library would see. */
function withPlainBrackets(pattern: string): string {
  return pattern.replace(/(?<![@?*+!\\])\(([^()|]*)\)/g, '\\($1\\)');
}

function noMatch(pattern: string, cwd: string): SubagentError {
  const action = "Correct the glob: it is relative to the working folder, and 'src/**/*.js' includes subfolders";
  return new SubagentError('invalid_usage', `--each ${pattern} matches no file in ${cwd}`, action);
}
