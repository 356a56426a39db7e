// What an attempt wrote in a worktree, and no commit holds because git ignores it.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { isWithin } from '../model/path.js';
import { savingParts } from '../model/shell.js';
import type { Task } from '../model/task.js';
import { inWorktree, type Worktree } from '../model/worktree.js';
import { bestEffort } from '../os/files.js';
import type { Workspace } from '../store/workspaces.js';
import { decode, entriesIn, type Git, listOf } from '../workspace/git.js';
import { listIgnored, looksBuilt, writtenSince } from '../workspace/ignored.js';
import { gitPath } from '../workspace/listing.js';
import { Objects } from '../workspace/objects.js';
import { checkoutOf, isThere, seenIndex } from '../workspace/worktree.js';
import { CLOCK_SLACK_MS } from './changes.js';
import type { Conclusion } from './conclude.js';
import { promptOf } from './prompt.js';

export interface Findings {
  /** All that git ignores in the folder. */
  ignored: string[];
  changed: Set<string>;
}

export async function listIgnoredIn(workspace: Workspace): Promise<string[]> {
  const listed = isThere(workspace) ? await listIgnored(await gitIn(workspace)) : [];
  // A folder that has nothing but ignored files comes before them.
  return listed.filter((path, index) => !(path.endsWith('/') && listed[index + 1]?.startsWith(path)));
}

export async function ignoredWork(
  task: Task,
  workspace: Workspace,
  conclusion: Conclusion,
  { ignored, changed }: Findings,
): Promise<string[]> {
  if (ignored.length === 0) return [];
  const { attempt, commands } = conclusion;
  const named = await writtenByTools(task, workspace, conclusion, changed);
  const since = Math.max(attempt.ended_at - attempt.duration_ms - CLOCK_SLACK_MS, task.attempts.at(-1)?.ended_at ?? 0);
  const wanted = [bestEffort(() => promptOf(task)), ...[...commands].flatMap(savingParts)].join('\n');
  // Beside a change, a build's output is a by-product. Without one, it may be the work.
  const mayBeWork = (path: string): boolean => changed.size === 0 || !looksBuilt(path) || wanted.includes(decode(path));
  const known = new Set([...(workspace.provided ?? []), ...changed, ...named]);
  const { root } = checkoutOf(workspace);
  return [...named, ...ignored.filter((path) => mayBeWork(path) && writtenSince(root, path, since, known))].map(decode);
}

async function writtenByTools(
  task: Task,
  workspace: Workspace,
  { written }: Conclusion,
  changed: Set<string>,
): Promise<string[]> {
  const worktree = task.worktree as Worktree;
  const unlisted = [...written]
    .map((path) => resolve(inWorktree(worktree, task.request.cwd), path))
    .filter((path) => isWithin(worktree.path, path) && existsSync(path))
    .map((path) => gitPath(worktree.path, path))
    .filter((path) => !changed.has(path));
  if (unlisted.length === 0) return [];
  const git = await gitIn(workspace);
  // Git exits with 1 where none is ignored.
  return entriesIn(await git(['check-ignore', '-z', '--stdin'], listOf(unlisted)).catch(() => ''));
}

async function gitIn(workspace: Workspace): Promise<Git> {
  return (await Objects.of(workspace.common_dir)).at(checkoutOf(workspace), seenIndex(workspace.key));
}
