import type { Failure } from './failure.js';

/** A worktree's change that does not merge. Worktrees are named by their keys. */
export interface Conflict {
  key: string;
  /** The commit from which its change was taken. */
  from: string;
  files: string[];
  /** The other worktrees that changed those files. None: it is the checkout or the branch that differs. */
  against: string[];
}

/** What came of an `apply`. */
export interface Landing {
  applied: boolean;
  changed_files?: string[];
  /** Worktrees whose change had landed there before. */
  already_applied?: string[];
  /** Their files that have since lost it. */
  reverted?: string[];
  branch?: string;
  commits?: string[];
  conflicts?: Conflict[];
  failure?: Failure;
  /** The worktrees that have been offered a new base, on which to mend this. */
  menders?: string[];
}
