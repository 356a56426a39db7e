import { Command, CommanderError, Option } from 'commander';
import { SubagentError } from '../model/error.js';
import { flagOf, type OptionSpec, type OptionTable } from '../model/option.js';
import { VERSION } from '../model/version.js';
import { print } from './output.js';
import type { Verb } from './verb.js';
import { VERBS } from './verbs.js';

export interface Parsed {
  words: string[];
  /** By the keys of the verb's options. */
  given: Record<string, unknown>;
}

/** `undefined` where help or the version has been printed. Without a verb, `args` are all that was typed. */
export async function parseFlags(name: string, verb: Verb | undefined, args: string[]): Promise<Parsed | undefined> {
  try {
    if (!verb) return await explain(args);
    const given: Record<string, unknown> = {};
    const command = commandFor(name, { ...verb, options: optionsUsedIn(args, verb.options) }, given);
    return { words: command.parse(args, { from: 'user' }).args, given };
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return undefined;
    const detail = error.message.replace(/^error: /, '').replaceAll('\n', ' ');
    const hint = name === 'run' ? 'A prompt goes after `--`. See: ' : '';
    throw new SubagentError('invalid_usage', detail, `${hint}subagent-cli ${verb ? `${name} ` : ''}--help`);
  }
}

/** Declaring all the options of `run` costs more than the rest of parsing. Help and corrections need them all. */
function optionsUsedIn(args: string[], options: OptionTable): OptionTable {
  const flags = new Set(args.flatMap((arg) => (arg === '--' ? [] : (/^-[^=]*/.exec(arg) ?? []))));
  const used = Object.entries(options).filter(([key]) => flags.delete(flagOf(key)));
  return flags.size === 0 ? Object.fromEntries(used) : options;
}

function quiet(command: Command): Command {
  return command.exitOverride().configureOutput({ writeOut: print, writeErr: () => {} });
}

/** Parsing fills `given`, by the keys of the verb's options. */
function commandFor(name: string, verb: Verb, given: Record<string, unknown> = {}): Command {
  const command = quiet(new Command(name)).description(verb.summary);
  if (verb.words) command.argument(verb.words);
  for (const [key, spec] of Object.entries(verb.options)) {
    for (const flag of [flagOf(key), ...(spec.aliases ?? [])]) {
      const also = spec.aliases ? ` (also ${spec.aliases.join(', ')})` : '';
      const option = new Option(spec.value ? `${flag} <${spec.value}>` : flag, spec.description + also);
      command.addOption(option.hideHelp(flag !== flagOf(key)));
      command.on(`option:${option.name()}`, (value: string | undefined) => {
        given[key] = withValue(given[key], value, flag, spec);
      });
    }
  }
  return command
    .configureHelp({ commandUsage: () => `subagent-cli [agent] ${name} [options] ${verb.words ?? ''}` })
    .addHelpText('after', `\nExamples:\n${verb.examples.map((example) => `  subagent-cli ${example}`).join('\n')}`);
}

function withValue(earlier: unknown, value: string | undefined, flag: string, spec: OptionSpec): unknown {
  if (!spec.value) return true;
  // In `--model --bg`, the value was forgotten.
  if (!spec.takesFlags && /^-./.test(value ?? '')) {
    throw new SubagentError('invalid_usage', `${flag} takes ${spec.expects}, not ${value}`, `Correct ${flag}`);
  }
  if (spec.repeatable) return [...((earlier as string[] | undefined) ?? []), value];
  if (earlier === undefined || earlier === value) return value;
  throw new SubagentError('invalid_usage', `${flag} is given twice: as ${earlier} and as ${value}`, 'Give it once');
}

/** With no verb there is only help, the version, or an error. */
async function explain(args: string[]): Promise<never> {
  const program = quiet(new Command('subagent-cli'))
    .description('Hands work to other agent CLIs, many at once. Every reply is JSON.')
    .usage('[agent] <command> [options]')
    .version(VERSION);
  for (const [name, load] of VERBS) program.addCommand(commandFor(name, (await load()).verb));
  const [first, second] = args;
  const isAboutProgram = (word = ''): boolean => word.startsWith('-') || word === 'help';
  if (isAboutProgram(first)) program.parse(args, { from: 'user' });
  if (second === '--help' || second === '-h') program.help();
  const words = args.slice(0, isAboutProgram(second) ? 1 : 2).join(' ');
  const detail = first === undefined ? 'No command was given' : `There is no command in ${JSON.stringify(words)}`;
  throw new SubagentError(
    'invalid_usage',
    detail,
    `Use one of ${[...VERBS.keys()].join(', ')}; see subagent-cli --help`,
  );
}
