import type { Adapter, Invocation, Start } from '../adapters/adapter.js';
import { paragraphs } from '../adapters/arguments.js';
import { inheritedEnvironment } from '../adapters/environment.js';
import type { Request } from '../model/task.js';
import type { GivenEnv } from './given-env.js';
import { nestingVariables } from './nesting.js';
import { surroundingsOf } from './surroundings.js';

export interface AgentCommand extends Omit<Invocation, 'env'> {
  env: NodeJS.ProcessEnv;
  /** The variables in `env` that were set rather than inherited. */
  setNames: string[];
}

type Place = Pick<Start, 'session' | 'scratch' | 'promptFile'>;

export function buildCommand(adapter: Adapter, request: Request, place: Place, givenEnv: GivenEnv): AgentCommand {
  const { cwd, access, options } = request;
  const given = Object.fromEntries(request.env.map(({ name }) => [name, givenEnv[name]]));
  const around = surroundingsOf(cwd, { ...process.env, ...given });
  const inherited = inheritedEnvironment(process.env, adapter.credentials(options, around), access);
  const invocation = adapter.invoke({
    ...place,
    request,
    instructions: paragraphs(options.append_system_prompt, commandsNote(request)),
    attachments: options.files?.filter(adapter.attaches) ?? [],
    surroundings: { ...around, env: { ...inherited, ...given } },
  });
  // The adapter's variables enforce the access, so they come after the user's. Some CLIs take their folder from PWD.
  const set = { ...given, ...invocation.env, PWD: cwd, ...nestingVariables(access) };
  return { ...invocation, env: { ...inherited, ...set }, setNames: Object.keys(set) };
}

function commandsNote({ access, options }: Request): string | undefined {
  if (access !== 'edit' || !options.allow_command) return undefined;
  const commands = options.allow_command.map((command) => `\`${command}\``).join(', ');
  return `You may run these commands, each on its own, with further arguments if you like: ${commands}`;
}
