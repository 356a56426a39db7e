// All that crosses the queue. Each side keeps the truth on its own disk and writes it again where Redis has lost it.
//
//   line:AGENT.ACCESS, line:LIFE   BullMQ's queues: jobs for any fitting worker, and for one
//   claim:JOB                      the life of the worker that has it, set once
//   progress:JOB:LIFE              a Progress
//   log:JOB:LIFE:RUN:STREAM        the masked output so far
//   pack:NAME                      git objects
//   stop:JOB                       `cancel`, or `done` once the submitter needs no more of it
//   workers, worker:LIFE           who is there
import type { Access } from '../model/access.js';
import type { Failure } from '../model/failure.js';
import type { Demand, WorkerName } from '../model/lending.js';
import type { AgentOptions } from '../model/options.js';
import type { Request } from '../model/request.js';
import type { Attempt } from '../model/task.js';
import { fingerprint } from '../model/text.js';

export const KEEP_MS = 7 * 86_400_000;
export const STREAMS = ['stdout', 'stderr'] as const;
/** A claim that no worker has, for a job that the submitter takes back. */
export const WITHDRAWN = 'withdrawn';
/** Workers hear a line's name or a job's id on `jobs`, and a group the id of its job on its own channel. */
export const CHANNELS = { jobs: 'jobs', workers: 'workers', to: (name: string): string => `to:${name}` };

export interface Job {
  id: string;
  /** The submitter's group, which listens for news. */
  group: string;
  /** Names the worker's repository, and in it the folder and the thread of this job. */
  project: string;
  seat: string;
  agent: string;
  options: AgentOptions & { access: Access };
  instructions?: string;
  /** Without it, it is a turn of the agent. */
  step?: 'verify';
  prompt: string;
  item?: string;
  /** From the repository's root. */
  cwd: string;
  add_dir: string[];
  /** The config's, which runs at the root. */
  setup?: string;
  /** The repository is a stranger's, and its hooks must not run. */
  is_foreign?: boolean;
  /** What git ignores for the submitter, beside what the trees say. */
  excludes: string;
  /** The folder has `work`, and its HEAD `start`. */
  trees: { start: string; work: string };
}

/** A setup, or the job itself. */
export interface Run extends Pick<Request, 'cli' | 'custom'> {
  is_setup?: boolean;
  /** How much of each stream is in Redis. */
  bytes: number[];
  ended?: Pick<
    Attempt,
    'outcome' | 'model' | 'duration_ms' | 'answered' | 'exit_code' | 'session_id' | 'usage' | 'denied' | 'warnings'
  > & { answer: string };
}

export interface Progress {
  worker: WorkerName;
  /** It lacks the job's trees, and has these. */
  haves?: string[];
  runs: Run[];
  /** Set with the last run's end: what the folder holds then. */
  tree?: string;
  /** It is over, and its last run did not come to an end. */
  failure?: Failure;
}

export function lineOf({ agent, access }: Pick<Demand, 'agent' | 'access'>): string {
  return `${agent}.${access}`;
}

export function packName(wants: string[], haves: string[]): string {
  return `pack:${wants[0]}-${fingerprint([wants, haves].join('^'))}`;
}
