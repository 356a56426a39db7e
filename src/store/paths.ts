import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { fingerprint } from '../model/text.js';

export function stateHome(): string {
  return resolve(process.env.SUBAGENT_HOME || join(homedir(), '.subagent-cli'));
}

type HomeEntry =
  | ('config.yaml' | 'cache' | 'projects' | 'slots' | 'trust' | 'cursors' | 'threads' | 'trash' | 'writers')
  | ('worktrees' | 'workspaces' | 'locks' | 'applying' | 'bytecode' | 'homes' | 'repos' | 'board' | 'borrowed')
  | 'groups';

export function homePath(name: HomeEntry): string {
  return join(stateHome(), name);
}

export function taskFolder(key: string): string {
  return join(stateHome(), 'tasks', key);
}

export function groupFolder(key: string): string {
  return join(stateHome(), 'groups', key);
}

export function worktreeFolder(key: string): string {
  return join(homePath('worktrees'), key);
}

/** Without `user`, the folder of all the homes of that thread. */
export function privateHome(thread: string, user = ''): string {
  return join(homePath('homes'), thread, user);
}

export function cloneFolder(remote: string): string {
  return join(homePath('repos'), fingerprint(remote), 'git');
}

/** What stands for the root of that repository's checkout. */
export function remoteRoot(remote: string): string {
  return join(cloneFolder(remote), '..', 'root');
}

/** On a worker. Without `project`, the folder of them all. */
export function borrowedFolder(project = ''): string {
  return join(homePath('borrowed'), project);
}

export function issueFile(key: string): string {
  return join(taskFolder(key), 'issue');
}

export function projectPath(project: string, name: 'history' | 'names' | 'unfinished' | 'unread'): string {
  return join(stateHome(), 'projects', project, name);
}

export function slotsFolder(pool: string, name: 'held' | 'queue'): string {
  return join(stateHome(), 'slots', pool, name);
}

export function promptFile(key: string): string {
  return join(taskFolder(key), 'prompt');
}

export function attemptFolder(key: string, attempt: number): string {
  return join(taskFolder(key), `attempt-${attempt}`);
}

export type AttemptFile =
  'prompt' | 'order' | 'stdout' | 'stderr' | 'answer' | 'signatures' | 'scratch' | 'snapshot' | 'versions';

export function attemptFile(key: string, attempt: number, name: AttemptFile): string {
  return join(attemptFolder(key, attempt), name);
}

/** Named for the launch, so that a shim that was given up cannot speak for a later one. */
export function exitFile(key: string, attempt: number, marker: string): string {
  return join(attemptFolder(key, attempt), `exit-${marker}`);
}
