// A seat is where a submitter's task works here: one folder, since a CLI finds a session by it, and one thread.
import { join } from 'node:path';
import { loadEntries } from '../api/entry.js';
import { cancelTasks } from '../engine/cancel.js';
import { removeTasks } from '../engine/remove.js';
import { findTask } from '../engine/team/conversation.js';
import { newKey } from '../model/id.js';
import { isFinished, type Task } from '../model/task.js';
import { threadOf } from '../model/team.js';
import { type Worktree, wroteIgnored } from '../model/worktree.js';
import { type Job, KEEP_MS } from '../queue/protocol.js';
import { readHistory } from '../store/history.js';
import { withClaim } from '../store/locks.js';
import { keyOfName } from '../store/names.js';
import { borrowedFolder, worktreeFolder } from '../store/paths.js';
import { readThread } from '../store/threads.js';
import { readWorkspace, saveWorkspace } from '../store/workspaces.js';
import { capture } from '../workspace/capture.js';
import type { Objects } from '../workspace/objects.js';
import { treesOf } from '../workspace/packs.js';
import { projectOf } from '../workspace/repository.js';
import { removeWorktree, setRefs } from '../workspace/worktree.js';

export interface Seat {
  /** The task that had it last. */
  before?: Task;
  worktree: Worktree;
}

/** Apart from the user's own projects on this machine. */
export function borrowedProject(): string {
  return projectOf(borrowedFolder());
}

function lastIn(seat: string): Task | undefined {
  return findTask(keyOfName(borrowedProject(), seat) ?? '');
}

/** Makes the seat hold exactly the job's trees, whatever an attempt that was given up has left there. */
export async function takeSeat({ seat, project, trees, setup }: Job, objects: Objects): Promise<Seat> {
  const before = lastIn(seat);
  if (before && !isFinished(before.state)) await cancelTasks([before.key]);
  const [key, common_dir] = [before?.worktree?.key ?? newKey(), objects.commonDir];
  await withClaim('workspace', key, async () => {
    const stored = readWorkspace(key);
    const found = stored && (await capture(stored, 'author'));
    const [hasStart, hasWork] = found ? await treesOf(objects, [found.start, found.work]) : [];
    if (hasStart === trees.start && hasWork === trees.work) return;
    const start =
      hasStart === trees.start ? (found?.start as string) : await objects.commit(trees.start, [], 'The base');
    const work = trees.work === trees.start ? start : await objects.commit(trees.work, [start], 'The work so far');
    await setRefs(common_dir, [[key, work]]);
    const is_set_up = hasStart === trees.start && found?.is_set_up;
    saveWorkspace({
      ...found,
      key,
      common_dir,
      start,
      work,
      inputs: [],
      began: undefined,
      is_checked_out: false,
      is_set_up,
    });
  });
  return {
    before,
    worktree: { key, path: worktreeFolder(key), root: join(borrowedFolder(project), 'root'), common_dir, setup },
  };
}

/** Its commits and its session stay, and the folder is made again if a follow-up comes. Ignored files would not be. */
export async function clearFolder(seat: string): Promise<void> {
  const last = lastIn(seat);
  const worktree = last?.worktree;
  if (!worktree || readThread(threadOf(last)).some((key) => wroteIgnored(findTask(key)?.attempts ?? []))) return;
  await withClaim('workspace', worktree.key, async () => {
    if (isFinished((lastIn(seat) as Task).state)) await removeWorktree(worktree);
  });
}

/** Removes the seats that have had no job for as long as Redis would keep one. */
export async function removeOldSeats(): Promise<void> {
  const project = borrowedProject();
  const entries = await loadEntries(project, new Set(readHistory(project)));
  const isRecent = ({ state }: Task): boolean => !isFinished(state) || Date.now() - state.finished_at < KEEP_MS;
  const inUse = new Set(entries.flatMap(({ seen }) => (seen && isRecent(seen.task) ? [seen.task.name] : [])));
  await removeTasks(
    project,
    entries.filter(({ seen }) => seen && !inUse.has(seen.task.name)),
  );
}
