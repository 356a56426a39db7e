import { join } from 'node:path';
import { fingerprint } from '../model/text.js';
import { exclusively } from '../os/exclusive.js';
import { homePath } from './paths.js';

/** Taken in this order: a config file or a board entry, a clone, where an apply lands, one workspace, a repository's list of worktrees. */
type Guarded = 'config' | 'board' | 'remote' | 'target' | 'workspace' | 'worktrees';

export function withClaim<Result>(
  kind: Guarded,
  name: string,
  section: () => Promise<Result>,
  signal?: AbortSignal,
): Promise<Result> {
  return exclusively(join(homePath('locks'), `${kind}-${fingerprint(name)}`), section, signal);
}
