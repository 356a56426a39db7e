import type { Task } from './task.js';

export const ISOLATIONS = ['none', 'home', 'screen', 'docker'] as const;

/** How a task's containers are made, as it was decided when the task was submitted or resumed. */
export interface Container {
  /** The path of `docker` or `podman`. */
  engine: string;
  image: string;
  memory: string;
  network?: string;
  /** The engine maps its root to the caller. */
  is_rootless?: boolean;
}

export function hasPrivateHome({ isolation }: { isolation?: string }): boolean {
  return isolation === 'home' || isolation === 'docker';
}

/** The name of its screen session or its container. Those of a group cannot all have the one that was typed. */
export function nameFor({ key, group }: Task, typed: string | undefined): string {
  return typed && key === group ? typed : `${typed ?? 'subagent'}-${key}`;
}
