import type { Adapter, Invocation, Start } from '../adapters/adapter.js';
import { paragraphs } from '../adapters/arguments.js';
import { inheritedEnvironment } from '../adapters/environment.js';
import { without } from '../model/merge.js';
import type { Request } from '../model/task.js';
import { expand } from '../model/variables.js';
import { ownCommand } from '../os/own-command.js';
import { nestingVariables } from './nesting.js';
import { surroundingsOf } from './surroundings.js';

export interface AgentCommand extends Omit<Invocation, 'env' | 'args'> {
  command: string[];
  env: NodeJS.ProcessEnv;
  /** The variables in `env` that were set rather than inherited. */
  setNames: string[];
}

type Place = Pick<Start, 'session' | 'scratch' | 'promptFile'>;

/** What the CLI gets of this process's environment, with `given` on top. */
export function visibleEnvironment(
  adapter: Adapter,
  { cwd, access, options, hidden_env = [] }: Pick<Request, 'cwd' | 'access' | 'options' | 'hidden_env'>,
  given: Record<string, string>,
): NodeJS.ProcessEnv {
  const own = adapter.credentials(options, surroundingsOf(cwd, { ...process.env, ...given }));
  return { ...without(inheritedEnvironment(process.env, own, access), hidden_env), ...given };
}

export function buildCommand(
  adapter: Adapter,
  request: Request,
  place: Place,
  given: Record<string, string>,
): AgentCommand {
  const { cwd, access, options, custom } = request;
  const env = visibleEnvironment(adapter, request, given);
  const { args, ...invocation } = adapter.invoke({
    ...place,
    request: { ...request, custom: custom && { ...custom, args: withVariables(custom.args) } },
    instructions: paragraphs(request.instructions, options.append_system_prompt, commandsNote(request)),
    attachments: options.files?.filter(adapter.attaches) ?? [],
    surroundings: surroundingsOf(cwd, env),
  });
  const program = invocation.isOwnCommand
    ? ownCommand()
    : [request.executable, ...withVariables(request.leading_args ?? [])];
  // The adapter's variables enforce the access, so they come after the user's. Some CLIs take their folder from PWD.
  const set = { ...given, ...invocation.env, PWD: cwd, ...nestingVariables(access) };
  return { ...invocation, command: [...program, ...args], env: { ...env, ...set }, setNames: Object.keys(set) };
}

/** That they are set was checked when the task was submitted. */
function withVariables(words: string[]): string[] {
  return words.map((word) => expand(word, process.env, () => ''));
}

function commandsNote({ access, options }: Request): string | undefined {
  if (access !== 'edit' || !options.allow_command) return undefined;
  const commands = options.allow_command.map((command) => `\`${command}\``).join(', ');
  return `You may run these commands, each on its own, with further arguments if you like: ${commands}`;
}
