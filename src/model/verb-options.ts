// The options of the verbs that start no agent. They are apart from those of `run`, which take time to load.
import { ACCESS_LEVELS } from './access.js';
import {
  duration,
  MAX_CHARS,
  type OptionTable,
  type OptionValues,
  oneOf,
  onOff,
  queueName,
  text,
  texts,
  wholeNumber,
} from './option.js';

/** For the verbs that take ids. */
export const ID_OPTIONS = {
  task_id: { ...texts('id'), description: 'The same as giving the id as an argument' },
  agent: { ...text('name'), description: "Where no id is given: only this agent's tasks" },
} satisfies OptionTable;

export function idsOf(words: string[], options: { task_id?: string[] }): string[] {
  return [...words, ...(options.task_id ?? [])];
}

export const STATUS_OPTIONS = {
  all: { ...onOff, description: "All of this project's tasks" },
  max_chars: {
    ...MAX_CHARS,
    description: 'Longest reply; a list loses its end (default: 24000 for a group, else none)',
  },
  ...ID_OPTIONS,
} satisfies OptionTable;

export type StatusOptions = OptionValues<typeof STATUS_OPTIONS>;

export const RESULT_OPTIONS = {
  diff: { ...onOff, description: 'Add its change as a patch' },
  max_chars: MAX_CHARS,
  ...ID_OPTIONS,
} satisfies OptionTable;

export type ResultOptions = OptionValues<typeof RESULT_OPTIONS>;

export const WAIT_OPTIONS = {
  any: { ...onOff, description: 'Return as soon as one is finished' },
  after: { ...text('cursor'), description: 'Return only what is new since the reply that had this cursor' },
  timeout: { ...duration, description: 'Give up waiting after this long, with exit 3; the work goes on' },
  max_chars: MAX_CHARS,
  ...ID_OPTIONS,
} satisfies OptionTable;

export type WaitOptions = OptionValues<typeof WAIT_OPTIONS>;

export const LOGS_OPTIONS = {
  follow: { ...onOff, aliases: ['-f'], description: 'Keep printing until the task is finished' },
  raw: { ...onOff, description: "The CLI's own lines" },
  stderr: { ...onOff, description: "The CLI's own stderr" },
  ...ID_OPTIONS,
} satisfies OptionTable;

export type LogsOptions = OptionValues<typeof LOGS_OPTIONS>;

export const CANCEL_OPTIONS = {
  all: { ...onOff, description: "All of this project's unfinished tasks" },
  max_chars: MAX_CHARS,
  ...ID_OPTIONS,
} satisfies OptionTable;

export type CancelOptions = OptionValues<typeof CANCEL_OPTIONS>;

export const CLEANUP_OPTIONS = {
  older_than: { ...duration, description: 'Only tasks that finished at least this long ago' },
  force: { ...onOff, description: 'Also unread and damaged tasks, and changes that are not applied' },
  ...ID_OPTIONS,
} satisfies OptionTable;

export type CleanupOptions = OptionValues<typeof CLEANUP_OPTIONS>;

export const AGENTS_OPTIONS = {
  check: { ...onOff, description: 'Make one tiny real request to each' },
  models: { ...onOff, description: 'List models and aliases' },
  personas: { ...onOff, description: 'List personas instead' },
  queue: { ...queueName, description: "List that queue's live workers instead" },
  no_api_key: { ...onOff, description: 'As a run with --no-api-key would find them' },
  agent: { ...text('name'), description: 'The same as giving the name as an argument' },
} satisfies OptionTable;

export type AgentsOptions = OptionValues<typeof AGENTS_OPTIONS>;

export const USAGE_OPTIONS = {
  since: { ...duration, description: 'Only this far back' },
  by: { ...oneOf(['agent', 'model', 'day']), description: 'Add a row for each' },
  all_projects: { ...onOff, description: 'Every project on this machine' },
  agent: { ...text('name'), description: 'Only this agent' },
} satisfies OptionTable;

export type UsageOptions = OptionValues<typeof USAGE_OPTIONS>;

export const SERVE_OPTIONS = {
  port: { ...wholeNumber(0), description: 'The port (default: 4501, or a free one if that is taken; 0: a free one)' },
  host: { ...text('address'), description: 'The address to listen on (default: 127.0.0.1)' },
  allow_host: { ...texts('name'), description: 'A name by which it may be reached, as through a proxy' },
  once: { ...onOff, description: 'Do one round of the board, wait for it, and exit' },
  service: { ...onOff, description: 'Print a systemd or launchd unit that keeps it running' },
} satisfies OptionTable;

export type ServeOptions = OptionValues<typeof SERVE_OPTIONS>;

export const WORKER_OPTIONS = {
  queue: { ...queueName, description: 'The queue' },
  agent: { ...text('name[,name]'), description: "The agents that it runs, with this machine's logins and profiles" },
  access: { ...oneOf(ACCESS_LEVELS), description: 'The most that it gives a task (default: edit)' },
  max_parallel: { ...wholeNumber(1), description: "How many run at once (default: the config's max_parallel)" },
  lost_after: { ...duration, description: 'How long it may be cut off before its tasks go to another (default: 15s)' },
} satisfies OptionTable;

export type WorkerOptions = OptionValues<typeof WORKER_OPTIONS>;
