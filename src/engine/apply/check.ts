import { existsSync, mkdirSync } from 'node:fs';
import { commandOf } from '../../model/step.js';
import type { Task } from '../../model/task.js';
import { fingerprint } from '../../model/text.js';
import { inWorktree, type Worktree } from '../../model/worktree.js';
import { worktreeFolder } from '../../store/paths.js';
import { removeWorkspace, workspaceFolder } from '../../store/workspaces.js';
import { listUnsaved } from '../../workspace/listing.js';
import { Objects } from '../../workspace/objects.js';
import { provide } from '../../workspace/provide.js';
import { checkOut, checkoutOf, removeWorktree, seenIndex } from '../../workspace/worktree.js';
import { envKeyOf, type GivenEnv } from '../given-env.js';
import { type CheckFailure, runCheck, type Step, stopLeftCheck } from './run-check.js';

export interface Trial {
  /** Whoever has the claim on this target is the only one who uses its scratch worktree. */
  target: string;
  commit: string;
  /** The files of the change. */
  own: string[];
  /** Tasks with a worktree, of which some have a verify command. Each command runs once. */
  tasks: Task[];
  givenEnv: GivenEnv;
  signal?: AbortSignal;
}

/** Runs the tasks' checks on the merged whole, in a worktree of its own. `tree` is there if they rewrote the change. */
export async function checkWhole({
  target,
  commit,
  own,
  tasks,
  givenEnv,
  signal,
}: Trial): Promise<CheckFailure | { tree?: string }> {
  const key = scratchKey(target);
  const moved = tasks
    .filter((task) => commandOf(task, 'verify'))
    .map((task) => ({ ...task, worktree: { ...(task.worktree as Worktree), key, path: worktreeFolder(key) } }));
  const worktree = moved[0]?.worktree as Worktree;
  try {
    await checkOut({ ...worktree, start: commit, work: commit });
    await provide(
      worktree,
      moved.some((task) => !commandOf(task, 'setup')),
    );
    for (const step of ['setup', 'verify'] as const) {
      for (const task of distinct(moved, step)) {
        mkdirSync(inWorktree(worktree, task.request.cwd), { recursive: true });
        const failure = await runCheck(task, step, givenEnv[envKeyOf(task.request)] ?? {}, signal);
        if (failure) return failure;
      }
    }
    const [objects, checkout] = [await Objects.of(worktree.common_dir), checkoutOf(worktree)];
    const edited = new Set(await listUnsaved(checkout.root, objects.at(checkout, seenIndex(key))));
    const rewritten = own.filter((path) => edited.has(path));
    return { tree: rewritten.length > 0 ? await objects.withFiles(commit, checkout, rewritten) : undefined };
  } finally {
    await clearScratch(target, worktree.common_dir).catch(() => {});
  }
}

function distinct(tasks: Task[], step: Step): Task[] {
  const identity = (task: Task): string => {
    const line = commandOf(task, step);
    return JSON.stringify([
      line,
      task.request.cwd,
      task.request.env_id,
      /\{item\}|SUBAGENT_ITEM/.test(line ?? '') && task.item,
    ]);
  };
  return [...new Map(tasks.filter((task) => commandOf(task, step)).map((task) => [identity(task), task])).values()];
}

function scratchKey(target: string): string {
  return `check-${fingerprint(target)}`;
}

/** Also after an apply that was killed. */
export async function clearScratch(target: string, common_dir: string): Promise<void> {
  const key = scratchKey(target);
  if (![worktreeFolder(key), workspaceFolder(key)].some(existsSync)) return;
  await stopLeftCheck(key);
  await removeWorktree({ key, common_dir });
  removeWorkspace(key);
}
