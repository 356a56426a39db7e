import { Command } from 'commander';
import { SubagentError } from '../model/error.js';
import { VERSION } from '../model/version.js';
import { commandFor, quiet, unlessShown } from './help.js';
import { VERBS } from './verbs.js';

/** With no verb there is only help, the version, or an error. */
export async function explain(args: string[]): Promise<undefined> {
  const program = quiet(new Command('subagent-cli'))
    .description('Hands work to other agent CLIs, many at once. Every reply is JSON.')
    .usage('[agent] <command> [options]')
    .version(VERSION);
  for (const [name, load] of VERBS) program.addCommand(commandFor(name, (await load()).verb));
  return unlessShown(() => respond(program, args), 'subagent-cli --help');
}

function respond(program: Command, args: string[]): never {
  const [first, second] = args;
  const isAboutProgram = (word = ''): boolean => word.startsWith('-') || word === 'help';
  const isUnknownTopic = first === 'help' && second !== undefined && !VERBS.has(second) && !isAboutProgram(second);
  if (isAboutProgram(first) && !isUnknownTopic) program.parse(args, { from: 'user' });
  if (second === '--help' || second === '-h') program.help();
  const words = args.slice(0, isAboutProgram(second) ? 1 : 2).join(' ');
  const detail = first === undefined ? 'No command was given' : `There is no command in ${JSON.stringify(words)}`;
  throw new SubagentError(
    'invalid_usage',
    detail,
    `Use one of ${[...VERBS.keys()].join(', ')}; see subagent-cli --help`,
  );
}
