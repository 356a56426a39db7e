// What the API answers, where that is not just a command's reply. The dashboard is written against these.
import type { SeveralReply, TaskReply } from '../api/response.js';
import type { Columns } from '../board/columns.js';
import type { Access } from '../model/access.js';
import type { Usage } from '../model/usage.js';

export interface Refusal {
  error: string;
  detail: string;
  action: string;
}

/** What one agent may do. */
export interface Powers {
  access: Access | 'unenforced';
  /** Commands, tools, folders and arguments beyond that access. */
  allowed?: string[];
  model?: string;
  isolation?: string;
}

/** Another agent that may run for a task. */
export interface Helper extends Powers {
  role: 'fallback' | 'reviewer' | 'member';
  agent: string;
}

/** What approving a task allows. */
export interface Grant extends Powers {
  others?: Helper[];
  setup?: string;
  verify?: string;
  applies?: true;
  opens_pr?: true;
}

/** A task as `status` lists it, and its place among the others. */
export interface Row extends TaskReply {
  /** Its generated id, which works in any project. */
  key: string;
  name?: string;
  /** The project's folder. */
  project: string;
  /** The generated id of its group; left out for a lone task. */
  group?: string;
  group_name?: string;
  /** The start of its prompt. */
  title: string;
  created_at: string;
  finished_at?: string;
  /** The keys of the tasks that it waits for, or of the one that sent it. */
  after?: string[];
  sender?: string;
  /** It has changes in a worktree, which `apply` can land. */
  has_worktree?: true;
  /** All of them have landed. */
  is_applied?: true;
  /** Only while it waits for its own approval, and not behind another's. */
  grant?: Grant;
}

export interface Run {
  step?: string;
  agent: string;
  model?: string;
  status: string;
  cause?: string;
  detail?: string;
  ended_at: string;
  duration_ms: number;
  usage?: Usage;
}

/** `result` of a task, with its prompt and each of its attempts and steps; or of a group. */
export type Detail = (Row & { prompt: string; runs: Run[] }) | SeveralReply;

export interface Happening {
  at: string;
  type: 'submitted' | 'started' | 'attempt' | 'held' | 'completed' | 'failed' | 'cancelled' | 'skipped' | 'warning';
  key: string;
  task_id: string;
  agent?: string;
  project: string;
  text?: string;
}

export interface Health {
  ok: true;
  version: string;
  /** Where the server was started: new tasks and the board are this project's. */
  project: string;
  /** Of the tasks of all projects. */
  counts: SeveralReply['counts'];
  projects: { project: string; tasks: number }[];
  /** Older tasks are still being read. */
  loading?: true;
  max_parallel: number;
  machine: { cpus: number; load: number[]; memory_bytes: number; free_bytes: number };
  warnings?: string[];
}

export interface Credential {
  name: string;
  set: boolean;
}

export type Scope = 'user' | 'project';

export interface EntryReply {
  name: string;
  scope: Scope;
  /** As it stands in the config. PUT takes the same. */
  entry: Record<string, unknown>;
  /** PUT needs it to replace the entry. */
  version: string;
  last_round_at?: string;
  next_round_at?: string;
  trouble?: Refusal;
  columns: Columns;
}

export interface PersonaFile {
  name: string;
  scope: Scope | 'built-in';
  description?: string;
  /** Front matter and instructions. */
  text: string;
  /** PUT needs it to replace the file. A built-in has none. */
  version?: string;
}

/** What an agent would be given. */
export interface Rendered {
  agent: string;
  access: string;
  model?: string;
  instructions: string;
  prompt: string;
}

export interface HooksReply {
  user: Record<string, unknown>[];
  /** Left out where the project has no trusted config. */
  project?: Record<string, unknown>[];
  /** Of each list that has a hook. */
  versions: Partial<Record<Scope, string>>;
}

/** By the name of the stream's event. After `reset`, or a new connection, all must be read again. */
export interface StreamEvents {
  task: Row;
  removed: { key: string };
  reset: object;
  board: object;
}
