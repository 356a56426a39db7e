import type { Access } from '../model/access.js';
import type { AgentEvent } from '../model/event.js';
import type { AgentOptions } from '../model/options.js';
import type { Request } from '../model/task.js';

/** What an adapter may know of the machine. It is handed in, so that adapters stay pure. */
export interface Surroundings {
  env: NodeJS.ProcessEnv;
  home: string;
  temp: string;
  /** The working folder and its parents up to the repository's root, then the main checkout of a worktree. */
  projectFolders: string[];
  inRepository: boolean;
  exists(path: string): boolean;
  read(path: string): string | undefined;
}

export interface Invocation {
  args: string[];
  env: Record<string, string>;
}

/** Takes the lines of one attempt in order. It may keep state between them, and never throws. */
export interface StreamReader {
  stdout(line: string): AgentEvent[];
  stderr(line: string): AgentEvent[];
}

/** One of the CLI's own access switches, and the levels that agree with it. The first is the one it implies. */
export interface OwnSwitch {
  typed: string;
  levels: Access[];
}

export interface Adapter {
  name: string;
  executable: string;
  testedVersion: string;
  install: string;
  login: string;
  /** The variables that hold its own vendor's credentials. */
  credentials: string[];
  /** What it sets for the commands that it runs as a host, and that belongs to that session alone. */
  sessionVariables: RegExp;
  /** Its arguments that widen access. */
  wideningArgs: RegExp;
  unsupported: Partial<Record<keyof AgentOptions, string>>;
  /** Throws on a value that the CLI does not have. */
  ownSwitch(options: AgentOptions): OwnSwitch | undefined;
  /** The first granted tool that could change a file. */
  writingGrant(options: AgentOptions): string | undefined;
  invoke(request: Request, session: string | undefined, surroundings: Surroundings): Invocation;
  /** What to put before a prompt that starts like this, so that the CLI passes it to the model. */
  promptPrefix(start: string): string;
}
