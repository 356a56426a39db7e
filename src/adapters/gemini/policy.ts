import { sep } from 'node:path';
import type { Start } from '../adapter.js';
import { chainParts, namedTools, splitRules, toolOf } from '../arguments.js';
import { projectsExclusions, usersRefusals } from './own-rules.js';
import { PLAN_TOOLS, READING_TOOLS, SHELL_TOOL, WRITING_TOOLS } from './tools.js';

/** The rule with the highest priority decides. The CLI gives what settings allow up to 300, and what they refuse 350. */
const PRIORITY = { rest: 310, allowed: 320, refused: 330, usersRefusal: 340 };

// Patterns are RE2. They see a call's arguments as JSON, with a NUL before and after each field.
const PLAIN_ARGUMENTS = String.raw` ([^;&|<>$\x60\x28\x29\\\x00]|\\")*`;
const RELATIVE_PATH = String.raw`[^/\\~@\s"][^:\x00]*`;
const SEPARATOR = String.raw`(/|\\\\)`;
const LEAVES_OR_ENTERS_GIT = String.raw`(?i)\x00"file_path":"([^\x00]*${SEPARATOR}|)(\.\.|\.git)(${SEPARATOR}|"\x00)`;
const BUILT_IN_AGENTS = '(generalist|codebase_investigator|cli_help)';

interface Rule {
  toolName: string | string[];
  argsPattern?: string;
}

/** By file name. The CLI drops a whole file for one mistake, so rules that others wrote are kept apart. */
export function policyFiles(start: Start, writable: string[]): Record<string, string> {
  const { access, options } = start.request;
  if (access === 'full' && !options.tools) return {};
  const named = [
    ...namedTools(options).flatMap((rule) => namedCalls(rule).toolName),
    ...(options.allow_command ? [SHELL_TOOL] : []),
  ];
  const isOffered = (tool: string): boolean => !options.tools || named.includes(tool);
  const allowed = allowedCalls(start, writable).flatMap((rule) =>
    [rule.toolName].flat().flatMap((toolName) => (isOffered(toolName) ? [{ ...rule, toolName }] : [])),
  );
  const guards = [{ toolName: PLAN_TOOLS }, { toolName: WRITING_TOOLS, argsPattern: LEAVES_OR_ENTERS_GIT }];
  const own = [
    toml({ toolName: '*' }, 'deny', PRIORITY.rest),
    ...allowed.map((rule) => toml(rule, 'allow', PRIORITY.allowed, access === 'full')),
    ...(access === 'full' ? [] : guards).map((rule) => toml(rule, 'deny', PRIORITY.refused)),
  ];
  const others = [
    ...usersRefusals(start.surroundings, PRIORITY.usersRefusal),
    ...projectsExclusions(start.surroundings).map((tool) => toml(namedCalls(tool), 'deny', PRIORITY.refused)),
  ];
  return Object.fromEntries([own.join('\n'), ...others].map((text, index) => [`${index}.toml`, text]));
}

function allowedCalls({ request: { access, options } }: Start, writable: string[]): Rule[] {
  if (access === 'full') return [{ toolName: splitRules(options.tools) }];
  const granted = splitRules(options.allowed_tools);
  const reading = [{ toolName: READING_TOOLS }];
  if (access === 'read') return [...reading, ...granted.map(namedCalls)];
  // The CLI's own check of paths would also pass the folders that the user's settings include.
  const paths = [RELATIVE_PATH, ...writable.map((folder) => `${literal(withSeparator(folder))}[^\\x00]*`)];
  return [
    ...reading,
    { toolName: 'activate_skill' },
    { toolName: 'invoke_agent', argsPattern: field('agent_name', BUILT_IN_AGENTS) },
    ...paths.map((path) => ({ toolName: WRITING_TOOLS, argsPattern: field('file_path', path) })),
    ...granted.filter((rule) => !WRITING_TOOLS.includes(toolOf(rule))).map(namedCalls),
    ...(options.allow_command ?? []).flatMap(commandCalls),
  ];
}

/** From the CLI's own notation: a tool's name, or `run_shell_command(git log)`. */
function namedCalls(rule: string): Rule {
  const command = /^(?:run_shell_command|ShellTool)\((.+)\)$/.exec(rule)?.[1];
  return command ? withArguments(command) : { toolName: toolOf(rule) };
}

/** The CLI also checks each part of a compound command. */
function commandCalls(command: string): Rule[] {
  const exactly = (pattern: string): Rule => ({ toolName: SHELL_TOOL, argsPattern: field('command', pattern) });
  return [withArguments(command), ...chainParts(command).map(literal).map(exactly)];
}

function withArguments(command: string): Rule {
  return { toolName: SHELL_TOOL, argsPattern: field('command', `${literal(command)}(${PLAIN_ARGUMENTS}|)`) };
}

function withSeparator(folder: string): string {
  return folder.endsWith(sep) ? folder : folder + sep;
}

function field(name: string, value: string): string {
  return `\\x00"${name}":"${value}"\\x00`;
}

/** Signs go as codes, since the CLI refuses a pattern in which they look like nested quantifiers. */
function literal(text: string): string {
  const inJson = JSON.stringify(text).slice(1, -1);
  return inJson.replace(/[\\^$.*+?()[\]{}|]/g, (sign) => `\\x${sign.charCodeAt(0).toString(16)}`);
}

function toml(rule: Rule, decision: 'allow' | 'deny', priority: number, isUnchecked = false): string {
  const freedoms = isUnchecked ? { allowRedirection: true, allowCommandSubstitution: true } : {};
  const fields = Object.entries({ ...rule, decision, priority, ...freedoms });
  return `[[rule]]\n${fields.map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`).join('')}`;
}
