import type { Denial } from '../model/event.js';
import type { Usage } from '../model/usage.js';

export type Status = 'queued' | 'held' | 'running' | 'completed' | 'failed' | 'cancelled';

export interface TaskReply {
  task_id: string;
  status: Status;
  held_for?: string;
  pid?: number;
  mode?: 'background';
  error?: string;
  cause?: string;
  detail?: string;
  action?: string;
  reset_at?: string;
  exit_code?: number;
  result?: string;
  structured?: unknown;
  truncated?: true;
  result_file?: string;
  activity?: string;
  idle_ms?: number;
  agent?: string;
  /** A custom command runs as it is configured. */
  access?: 'unenforced';
  session_id?: string;
  duration_ms?: number;
  usage?: Usage;
  changed_files?: string[];
  changed_files_omitted?: number;
  denied?: Denial[];
  attempts?: { agent: string; status: Status; error?: string; cause?: string }[];
  survivors?: number[];
  warnings?: string[];
  created_at?: string;
  previous_task_id?: string;
}

export interface SeveralReply {
  group_id?: string;
  status: Status;
  pid?: number;
  mode?: 'background';
  counts: Partial<Record<Status, number>>;
  tasks: TaskReply[];
  omitted?: number;
  /** After `wait --any`: the first of the tasks that are still at work. */
  pending?: string[];
  usage?: Usage;
  cursor?: string;
  warnings?: string[];
  previous_task_id?: string;
}

export const EXIT = { done: 0, failed: 1, refused: 2, unfinished: 3 } as const;

export interface Response<Reply> {
  reply: Reply;
  exitCode: number;
  /** Call once the reply has reached its reader: until then, its outcomes count as unread. */
  onDelivered?(): void;
}

export function isFinishedStatus(status: Status): boolean {
  return status === 'completed' || status === 'failed' || status === 'cancelled';
}

export function exitCodeOf(statuses: Status[]): number {
  if (!statuses.every(isFinishedStatus)) return EXIT.unfinished;
  return statuses.every((status) => status === 'completed') ? EXIT.done : EXIT.failed;
}

export function countsOf(statuses: Status[]): SeveralReply['counts'] {
  const counts: SeveralReply['counts'] = {};
  for (const status of statuses) counts[status] = (counts[status] ?? 0) + 1;
  return counts;
}
