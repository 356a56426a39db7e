import { Command, CommanderError, Option } from 'commander';
import { SubagentError } from '../model/error.js';
import { flagOf, type OptionSpec, type OptionTable } from '../model/option.js';
import { print } from './output.js';
import type { Verb } from './verb.js';

export interface Parsed {
  words: string[];
  /** By the keys of the verb's options. */
  given: Record<string, unknown>;
}

/** `undefined` where help has been printed. */
export function parseFlags(name: string, verb: Verb, args: string[]): Parsed | undefined {
  const given: Record<string, unknown> = {};
  const command = commandFor(name, { ...verb, options: optionsUsedIn(args, verb.options) }, given);
  const hint = name === 'run' ? 'A prompt goes after `--`. See: ' : '';
  return unlessShown(
    () => ({ words: command.parse(args, { from: 'user' }).args, given }),
    `${hint}subagent-cli ${name} --help`,
  );
}

/** Commander throws both for an error and once it has printed help. */
export function unlessShown<Result>(parse: () => Result, action: string): Result | undefined {
  try {
    return parse();
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return undefined;
    throw new SubagentError('invalid_usage', error.message.replace(/^error: /, '').replaceAll('\n', ' '), action);
  }
}

/** Declaring all the options of `run` costs more than the rest of parsing. Help and corrections need them all. */
function optionsUsedIn(args: string[], options: OptionTable): OptionTable {
  const flags = new Set(args.flatMap((arg) => (arg === '--' ? [] : (/^-[^=]*/.exec(arg) ?? []))));
  const used = Object.entries(options).filter(([key]) => flags.delete(flagOf(key)));
  return flags.size === 0 ? Object.fromEntries(used) : options;
}

export function quiet(command: Command): Command {
  return command.exitOverride().configureOutput({ writeOut: print, writeErr: () => {} });
}

/** Parsing fills `given`, by the keys of the verb's options. */
export function commandFor(name: string, verb: Verb, given: Record<string, unknown> = {}): Command {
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
