import type { Task } from '../model/task.js';
import type { Worktree } from '../model/worktree.js';
import { setRefs } from '../workspace/worktree.js';

/** A task may start weeks later, and its base is on no branch. */
export function pinBases(tasks: Task[]): Promise<void> {
  const worktrees = tasks.flatMap(({ key, worktree }) => (worktree?.key === key && worktree.base ? [worktree] : []));
  return byRepository(worktrees, ({ key, base }) => [[key, base]]);
}

export function dropRefs(worktrees: Worktree[]): Promise<void> {
  return byRepository(worktrees, ({ key }) => [key, `${key}-next`].map((name) => [name, undefined]));
}

async function byRepository(
  worktrees: Worktree[],
  refsOf: (worktree: Worktree) => [string, string | undefined][],
): Promise<void> {
  for (const [commonDir, own] of Map.groupBy(worktrees, ({ common_dir }) => common_dir))
    await setRefs(commonDir, own.flatMap(refsOf));
}
