import type { Access } from '../model/access.js';
import type { AgentEvent } from '../model/event.js';
import type { AgentOptions } from '../model/options.js';
import type { Request } from '../model/request.js';
import type { Session } from '../model/task.js';

/** What an adapter may know of the machine. It is handed in, so that adapters stay pure. */
export interface Surroundings {
  /** What the CLI will get, before the adapter's own variables. */
  env: NodeJS.ProcessEnv;
  home: string;
  temp: string;
  /** The command that runs a script of ours. */
  runtime: string[];
  /** The working folder and its parents up to the repository's root, then the main checkout of a worktree. */
  projectFolders: string[];
  inRepository: boolean;
  exists(path: string): boolean;
  read(path: string): string | undefined;
  /** The names in a folder; none if it cannot be read. */
  list(folder: string): string[];
}

/** One start of a CLI. */
export interface Start {
  request: Request;
  /** Left out for a new session whose id the CLI chooses. */
  session?: Session;
  /** To add to the system prompt: the persona, `--append-system-prompt` and our own notes. */
  instructions?: string;
  /** The files of `--files` that `attaches` accepted. The others are already in the prompt. */
  attachments: string[];
  /** A private folder of this attempt, outside the workspace. `Invocation.files` are written there. */
  scratch: string;
  /** The file that is the CLI's stdin. */
  promptFile: string;
  surroundings: Surroundings;
}

export interface Invocation {
  args: string[];
  env: Record<string, string>;
  /** By path within `scratch`. They are stored, so they hold no secret. */
  files?: Record<string, string>;
  /** Links to folders, by path within `scratch`. A folder that is missing is made. */
  links?: Record<string, string>;
  /** Text for the prompt, where the CLI has no better place for it. */
  beforePrompt?: string;
  afterPrompt?: string;
  /** Keeps the CLI from acting on markup in the task's own text. */
  escapePrompt?(text: string): string;
  /** It reads `promptFile` by name. */
  ignoresStdin?: boolean;
  /** `args` are for our own bundle, not for the CLI. */
  isOwnCommand?: boolean;
}

/** A CLI can be told to write its usage to this file in `scratch`; the reader's `end` then gets the text. */
export const REPORT_FILE = 'report.json';

/** Takes the lines of one attempt in order. It may keep state between them, and never throws. */
export interface StreamReader {
  stdout(line: string): AgentEvent[];
  /** Without colour codes, and cut at 1,000 characters. Live, the two streams come in no fixed order. */
  stderr(line: string): AgentEvent[];
  /** Called once, after the last line, when the CLI has ended. */
  end?(ending: { exitCode?: number; report?: string }): AgentEvent[];
}

/** `now` dates reset times such as "at 2 PM". */
export type Read = (request: Request, now: () => number) => StreamReader;

/** One of the CLI's own access switches, and the levels that agree with it. The first is the one it implies. */
export interface OwnSwitch {
  typed: string;
  levels: Access[];
}

export interface Adapter {
  executable: string;
  testedVersion?: string;
  install: string;
  login: string;
  /** The variables that hold its own credentials. Those of other vendors are held back below `full`. */
  credentials(options: AgentOptions, surroundings: Surroundings): string[];
  /** Keys that are billed by use, which `--no-api-key` hides. */
  meteredKeys: string[];
  /** Variables that point it at another server. */
  endpointVariables: string[];
  /** Which credential a run would use: a variable's name or a few words, never a value. */
  credentialSource(surroundings: Surroundings): string | undefined;
  /** Names that the CLI resolves itself, and how to ask it for its models, if it can tell. */
  models: { aliases: string[]; list?: { args: string[]; parse(output: string): string[] } };
  /** Its arguments that widen access. */
  wideningArgs: RegExp;
  /** Options that it cannot honour, each with what to do instead. */
  unsupported: Partial<Record<keyof AgentOptions, string>>;
  /** Without its own cap, it is stopped by us when it passes `--max-turns`. */
  capsTurns: boolean;
  /** It runs any command, in a sandbox of its own. */
  runsCommands?: boolean;
  /** It tells its session id only at the end, so we choose one, and a cancelled task keeps its session. */
  needsSessionId?: boolean;
  /** Throws on a value that the CLI does not have. */
  ownSwitch(options: AgentOptions): OwnSwitch | undefined;
  /** The first tool of `--allowed-tools` or `--tools` that could change a file. */
  writingGrant(options: AgentOptions): string | undefined;
  /** Whether it takes this file of `--files` by itself. */
  attaches(path: string): boolean;
  /** Throws a refusal for a request whose access it cannot enforce. */
  check?(request: Request, surroundings: Surroundings): void;
  invoke(start: Start): Invocation;
  /** It would cut a longer prompt short, and work on what is left. */
  maxPromptBytes?: number;
  /** What to put before a prompt that starts like this, so that the CLI passes it to the model. */
  promptPrefix(start: string): string;
}
