// Commander words the help and the corrections. It is too slow to load for a command line that needs neither.
import { Command, CommanderError, Option } from 'commander';
import { SubagentError } from '../model/error.js';
import { flagOf } from '../model/option.js';
import { print } from './output.js';
import type { Verb } from './verb.js';

/** For a command line that is not to be run: prints the help that it asks for, or throws what is wrong with it. */
export function helpOrRefuse(name: string, verb: Verb, args: string[]): void {
  const action = `${name === 'run' ? 'A prompt goes after `--`. See: ' : ''}subagent-cli ${name} --help`;
  if (unlessShown(() => commandFor(name, verb).parse(args, { from: 'user' }), action))
    throw new SubagentError('invalid_usage', 'a word that starts with - is no option', action);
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

export function quiet(command: Command): Command {
  return command.exitOverride().configureOutput({ writeOut: print, writeErr: () => {} });
}

export function commandFor(name: string, verb: Verb): Command {
  const command = quiet(new Command(name)).description(verb.summary);
  if (verb.words) command.argument(verb.words);
  for (const [key, spec] of Object.entries(verb.options)) {
    for (const flag of [flagOf(key), ...(spec.aliases ?? [])]) {
      const also = spec.aliases ? ` (also ${spec.aliases.join(', ')})` : '';
      const option = new Option(spec.value ? `${flag} <${spec.value}>` : flag, spec.description + also);
      command.addOption(option.hideHelp(flag !== flagOf(key)));
    }
  }
  return command
    .configureHelp({ commandUsage: () => `subagent-cli [agent] ${name} [options] ${verb.words ?? ''}` })
    .addHelpText('after', `\nExamples:\n${verb.examples.map((example) => `  subagent-cli ${example}`).join('\n')}`);
}
