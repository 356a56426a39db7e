import { join } from 'node:path';
import { isKey } from '../model/id.js';
import { listFolder, makeFolder, removeTree, writeAtomic } from '../os/files.js';
import { readRecord, serialize } from './format.js';
import { homePath } from './paths.js';

/** The `work` that has landed somewhere, and the trees there before and after. */
export interface Landed {
  work: string;
  before: string;
  after: string;
}

/** What git ignored at that time. A folder ends in a slash. */
export interface Ignored {
  paths: string[];
  at: number;
}

/** The work in a worktree, as commits. It outlasts the folder, which can be made again from it. */
export interface Workspace {
  key: string;
  common_dir: string;
  /** Checked out in its folder, for a remote repository. */
  branch?: string;
  /** The pull request that has what was pushed last. */
  pr_url?: string;
  /** Its change is the way from `start` to `work`. */
  start: string;
  work: string;
  /** The workspaces whose changes are in `start`, and so must land before it. */
  inputs: string[];
  /** The `work` of those that were merged for it, which follow-ups may have changed since. */
  took?: Record<string, string>;
  /** The folder holds `work`, and any edits since. */
  is_checked_out?: boolean;
  is_set_up?: boolean;
  has_modules?: boolean;
  /** By task: where its own part of the change begins. */
  began?: Record<string, string>;
  /** What we copied in, which is never part of its change. */
  provided?: string[];
  /** By checkout or branch. */
  landed?: Record<string, Landed>;
  /** Parts of its change that had landed before a rebase, and so are in `start`; and how far each target has them. */
  earlier?: { from: string; to: string; reached: Record<string, string> }[];
  /** What a setup or a check wrote, each with its time. */
  left_behind?: Record<string, string>;
  ignored_after_setup?: Ignored;
  /** Where a follow-up with `--rebase` starts from, after a conflict or a failed check. `why` is for its author. */
  new_base?: { commit: string; from: string; inputs: string[]; why?: string };
  /** Files that were given conflict markers, and what the author has yet to be told. */
  unresolved?: string[];
  note?: string;
  /** Conflicts that can have no markers, so that one side was chosen. */
  one_sided?: string[];
}

export function workspaceFolder(key: string): string {
  return join(homePath('workspaces'), key);
}

export function readWorkspace(key: string): Workspace | undefined {
  const isWhole = ({ start, work, inputs }: Workspace): boolean => [start, work, ...inputs].every(Boolean);
  return readRecord(join(workspaceFolder(key), 'workspace.json'), key, isWhole);
}

export function saveWorkspace(workspace: Workspace): Workspace {
  makeFolder(workspaceFolder(workspace.key));
  writeAtomic(join(workspaceFolder(workspace.key), 'workspace.json'), serialize(workspace), { flush: true });
  return workspace;
}

export function hasLanded({ landed = {}, work }: Workspace): boolean {
  return Object.values(landed).some((landing) => landing.work === work);
}

export function listWorkspaces(): string[] {
  return listFolder(homePath('workspaces')).filter(isKey);
}

export function removeWorkspace(key: string): void {
  removeTree(workspaceFolder(key));
}

/** By workspace: the `work` of each input that this one holds. */
export function worksTaken(key: string): Map<string, string> {
  return new Map(withInputs([key]).flatMap(({ took = {} }) => Object.entries(took)));
}

/** The workspaces and all their inputs, each after those that it builds on. */
export function withInputs(keys: string[]): Workspace[] {
  const ordered: Workspace[] = [];
  const met = new Set<string>();
  // No recursion, as a chain may be thousands long.
  const stack: (string | Workspace)[] = keys.toReversed();
  for (let next = stack.pop(); next; next = stack.pop()) {
    if (typeof next !== 'string') ordered.push(next);
    else if (!met.has(next)) {
      met.add(next);
      const workspace = readWorkspace(next);
      if (workspace) stack.push(workspace, ...workspace.inputs.toReversed());
    }
  }
  return ordered;
}
