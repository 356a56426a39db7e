import type { Adapter, Invocation, Start, Surroundings } from '../adapters/adapter.js';
import { paragraphs } from '../adapters/arguments.js';
import type { Program } from '../launchers/container.js';
import { SubagentError } from '../model/error.js';
import { StepFailure } from '../model/failure.js';
import { hasPrivateHome } from '../model/isolation.js';
import type { Request } from '../model/request.js';
import type { Task } from '../model/task.js';
import { expand } from '../model/variables.js';
import { ownFile } from '../os/own-command.js';
import type { Enclosure, Occasion } from './isolation.js';
import { nestingVariables } from './nesting.js';
import { surroundingsOf, visibleEnvironment } from './surroundings.js';

export interface AgentCommand extends Omit<Invocation, 'env' | 'args'>, Program {
  /** The variables in `env` that were set rather than inherited. */
  setNames: string[];
}

type Place = Pick<Start, 'session' | 'scratch' | 'promptFile'>;

const NO_ENCLOSURE: Enclosure = { narrow: (env) => env, wrap: (program) => program };

export async function enclosureFor(task: Task, occasion: Occasion): Promise<Enclosure> {
  return hasPrivateHome(occasion.request.options)
    ? (await import('./isolation.js')).enclose(task, occasion)
    : NO_ENCLOSURE;
}

export function buildCommand(
  adapter: Adapter,
  request: Request,
  place: Place,
  given: Record<string, string>,
  enclosure: Enclosure,
): AgentCommand {
  const { cwd, access, options, custom, container } = request;
  const env = enclosure.narrow(visibleEnvironment(adapter, request, given));
  const surroundings = { ...surroundingsOf(cwd, env), ...(container && { runtime: ['node'], temp: '/tmp' }) };
  if (request.remote) checkAgain(adapter, request, surroundings);
  const { args, ...invocation } = adapter.invoke({
    ...place,
    request: { ...request, custom: custom && { ...custom, args: withVariables(custom.args) } },
    instructions: instructionsOf(request),
    attachments: options.files?.filter(adapter.attaches) ?? [],
    surroundings,
  });
  const program = invocation.isOwnCommand
    ? [...surroundings.runtime, ownFile()]
    : [request.executable, ...withVariables(request.leading_args ?? [])];
  // The adapter's variables enforce the access, so they come after the user's. Some CLIs take their folder from PWD.
  const set = { ...(enclosure.set ?? given), ...invocation.env, PWD: cwd, ...nestingVariables(access, cwd) };
  const inputs = [place.promptFile, ...(options.files ?? []), ...(invocation.isOwnCommand ? [ownFile()] : [])];
  const wrapped = enclosure.wrap({ command: [...program, ...args], cwd, env: { ...env, ...set } }, inputs);
  return { ...invocation, ...wrapped, setNames: Object.keys(set) };
}

/** When the task was submitted, there were no files to look at. */
function checkAgain(adapter: Adapter, request: Request, surroundings: Surroundings): void {
  try {
    adapter.check?.(request, surroundings);
  } catch (error) {
    throw error instanceof SubagentError
      ? new StepFailure({ cause: 'setup', detail: error.detail, action: error.action })
      : error;
  }
}

/** That they are set was checked when the task was submitted. */
function withVariables(words: string[]): string[] {
  return words.map((word) => expand(word, process.env, () => ''));
}

type Briefed = Pick<Request, 'instructions' | 'access' | 'options'>;

/** What is added to the CLI's system prompt. */
export function instructionsOf(request: Briefed): string | undefined {
  return paragraphs(request.instructions, request.options.append_system_prompt, commandsNote(request));
}

function commandsNote({ access, options }: Briefed): string | undefined {
  if (access !== 'edit' || !options.allow_command) return undefined;
  const commands = options.allow_command.map((command) => `\`${command}\``).join(', ');
  return `You may run these commands, each on its own, with further arguments if you like: ${commands}`;
}
