import type { Access } from './access.js';
import type { Container } from './isolation.js';
import type { AgentOptions } from './options.js';
import type { Remote } from './remote.js';
import type { Price } from './usage.js';

/** A CLI that is known by config alone. Its words may hold `${VAR}`, which is filled in only at the launch. */
export interface Custom {
  program: string;
  args: string[];
  resume_args?: string[];
}

export interface Request {
  /** The name that was asked for. */
  agent: string;
  /** The built-in CLI behind that name or, for a custom command, the format of its output. */
  cli: string;
  custom?: Custom;
  /** In a container, as it was configured; otherwise a path. */
  executable: string;
  container?: Container;
  /** With one, `cwd` is only a name for the root of each worktree. */
  remote?: Remote;
  /** For a built-in that is started through another command. */
  leading_args?: string[];
  /** The project whose config it was made with. */
  root: string;
  cwd: string;
  /** The level in force. `options.access` is set only where it was asked for by name. */
  access: Access;
  options: AgentOptions;
  /** The persona's. */
  instructions?: string;
  schema?: object;
  price?: Price;
  /** Its profile points the CLI at another server than its vendor's. */
  is_redirected?: boolean;
  /** The `max_parallel` of the agent's profile, and of the project. */
  agent_cap?: number;
  project_cap?: number;
  hidden_env?: string[];
  /** `--max-turns`, where it is ours to enforce. */
  turn_cap?: number;
  /**
   * The names from `--env`, never the values. `inherited` ones were given without a value. `check` is 15 bits of the
   * value's hash, to tell a repeated request from another.
   */
  env: { name: string; inherited: boolean; check: string }[];
  /** Tells apart the tasks of a plan that have different `env`. */
  env_id?: number;
  /** For a fallback, a reviewer or a member: the agent that a key in `--env` was meant for. */
  first_agent?: string;
}

/** What a command must be given again to continue these, since values are not stored. */
export function envFlags(requests: Request[]): string {
  const names = requests.flatMap(({ env }) => env.filter(({ inherited }) => !inherited).map(({ name }) => name));
  return [...new Set(names)].map((name) => ` --env ${name}=VALUE`).join('');
}

export function keepsSessions({ custom, cli }: Pick<Request, 'custom' | 'cli'>): boolean {
  if (!custom || cli === 'acp') return true;
  // Plain text tells no session id, so there the command must take one from us.
  return custom.resume_args !== undefined && (cli !== 'text' || custom.args.some((arg) => arg.includes('{session}')));
}
