// A group's `--apply`, which its supervisor does last, so that it needs no caller.
import { SubagentError } from '../../model/error.js';
import type { Landing } from '../../model/landing.js';
import type { Group, Task } from '../../model/task.js';
import { isMessage } from '../../model/team.js';
import { Bell } from '../../os/bell.js';
import { monotonicNow } from '../../os/clock.js';
import { bestEffort } from '../../os/files.js';
import { readGroup } from '../../store/groups.js';
import { hasRequest } from '../../store/inbox.js';
import { readLanding, saveLanding } from '../../store/landings.js';
import { clearMark, setMark } from '../../store/marks.js';
import { checkOwner, currentTenure } from '../../store/owners.js';
import { groupFolder } from '../../store/paths.js';
import { readTask } from '../../store/tasks.js';
import type { Patience } from '../await-tasks.js';
import type { GivenEnv } from '../given-env.js';

const POLL_MS = 200;

/** The task whose marks stand for the apply, so that `cancel --all` and a bare `wait` find a group that has finished. */
export function bearerOf({ key, tasks }: Group): string {
  return tasks.findLast((task) => bestEffort(() => readTask(task))?.applies) ?? key;
}

export async function applyGroup(whole: Group, all: Task[], givenEnv: GivenEnv, signal: AbortSignal): Promise<void> {
  const { key: group, project } = whole;
  const tasks = all.filter(({ worktree }) => worktree);
  const worktree = tasks[0]?.worktree;
  if (!worktree) return saveLanding(group, { applied: true, changed_files: [] });
  const stopping = new AbortController();
  const listen = (): void => {
    if (signal.aborted || hasRequest(group, 'request-stop-apply')) stopping.abort();
  };
  listen();
  const timer = setInterval(listen, POLL_MS);
  const refused = (error: unknown): Landing => {
    if (!(error instanceof SubagentError)) throw error;
    return { applied: false, failure: { cause: 'setup', detail: error.detail, action: error.action } };
  };
  const order = { tasks, commonDir: worktree.common_dir, root: worktree.root, givenEnv, signal: stopping.signal };
  const key = bearerOf(whole);
  for (const mark of ['unfinished', 'unread'] as const) setMark(project, mark, key);
  const landing = await (await import('./land.js'))
    .land(order)
    .catch(refused)
    .finally(() => clearInterval(timer));
  clearMark(project, 'unfinished', key);
  saveLanding(group, landing);
}

/** A group whose own `--apply` did not land no longer says so, once an `apply` has landed all its worktrees. */
export function noteApplied(tasks: Task[], landing: Landing): void {
  const landed = new Set(tasks.flatMap(({ worktree }) => worktree?.key ?? []));
  const hasLanded = (key: string): boolean => {
    const worktree = readTask(key)?.worktree;
    return !worktree || landed.has(worktree.key);
  };
  // A follow-up is a group of its own, so the worktree tells whose work this is.
  const owners = [...landed].flatMap((key) => readTask(key) ?? []).filter(({ applies }) => applies);
  for (const group of new Set(owners.map(({ group }) => group)))
    if (!readLanding(group)?.applied && readGroup(group)?.tasks.every(hasLanded)) saveLanding(group, landing);
}

/** What came of it; `underway` while its supervisor is at it, and `undefined` if it has not been tried. */
export function landingOf(group: string): Landing | 'underway' | undefined {
  // The owner first: it writes the outcome before it ends.
  const { owner, liveness } = checkOwner(currentTenure(group));
  const landing = readLanding(group);
  if (landing || liveness === 'dead' || owner?.role !== 'supervisor') return landing;
  const isCompleted = (key: string): boolean => {
    const task = bestEffort(() => readTask(key));
    return task !== undefined && (isMessage(task) || task.state.phase === 'completed');
  };
  return bestEffort(() => readGroup(group))
    ?.tasks.toReversed()
    .every(isCompleted)
    ? 'underway'
    : undefined;
}

export async function awaitLandings(
  groups: string[],
  { timeoutMs = Number.POSITIVE_INFINITY, signal }: Patience,
): Promise<void> {
  const [bell, deadline] = [new Bell(), monotonicNow() + timeoutMs];
  bell.watch(groups.map(groupFolder));
  while (!signal?.aborted && monotonicNow() < deadline && groups.some((group) => landingOf(group) === 'underway'))
    await bell.sleep(POLL_MS);
  bell.close();
}
