// What an attempt did in a worktree.
import { afterAttempt } from '../model/after-attempt.js';
import { messageOf } from '../model/error.js';
import type { Failure } from '../model/failure.js';
import { type Attempt, changedFilesOf, type Task } from '../model/task.js';
import { mayWrite } from '../model/team.js';
import { oneLine } from '../model/text.js';
import { IGNORED, type Worktree, wroteIgnored } from '../model/worktree.js';
import { bestEffort } from '../os/files.js';
import { withClaim } from '../store/locks.js';
import { readWorkspace, saveWorkspace, type Workspace } from '../store/workspaces.js';
import { capture, listEdits } from '../workspace/capture.js';
import { decode } from '../workspace/git.js';
import { Objects } from '../workspace/objects.js';
import { editedSubmodules } from '../workspace/submodules.js';
import { removeWorktree } from '../workspace/worktree.js';
import type { Changes } from './changes.js';
import type { Conclusion } from './conclude.js';
import { ignoredWork, listIgnoredIn } from './ignored-work.js';
import { stillMarked } from './rebase.js';

/** For a reader, who may write nothing. */
export async function peekAtWork(task: Task, { key }: Worktree): Promise<Changes> {
  const workspace = bestEffort(() => readWorkspace(key));
  const edits = workspace && (await listEdits(workspace).catch(() => undefined));
  if (!edits || !mayWrite(task)) return {};
  return { files: [...new Set([...(changedFilesOf(task) ?? []), ...edits.map(decode)])].sort() };
}

/** Commits the work, and returns the attempt with what that showed. */
export async function recordWork(task: Task, worktree: Worktree, conclusion: Conclusion): Promise<Attempt> {
  const { attempt, at } = conclusion;
  const failing = (recorded: Attempt, failure: Failure): Attempt =>
    recorded.outcome.phase === 'completed' ? { ...recorded, outcome: { phase: 'failed', failure } } : recorded;
  try {
    return await withClaim('workspace', worktree.key, async () => {
      let workspace = readWorkspace(worktree.key) as Workspace;
      let recorded = attempt;
      if (attempt.step !== 'review' && attempt.step !== 'publish') {
        const [captured, ignored] = await Promise.all([
          capture(workspace, attempt.step ?? 'author'),
          !attempt.step && mayWrite(task) ? listIgnoredIn(workspace).catch(() => []) : [],
        ]);
        workspace = settle(captured, attempt);
        if (mayWrite(task)) recorded = await withChange(task, workspace, conclusion, ignored);
      }
      if (!attempt.step && workspace.unresolved)
        recorded = failing(recorded, {
          cause: 'conflict',
          detail: `Conflict markers are left in ${workspace.unresolved.join(', ')}`,
        });
      const isDone = afterAttempt(task, recorded, at).state.phase === 'completed';
      if (isDone && worktree.is_transient && !wroteIgnored([...task.attempts, recorded]))
        await removeWorktree(workspace).catch(() => {});
      return recorded;
    });
  } catch (error) {
    const detail = `The work in ${worktree.path} could not be committed: ${oneLine(messageOf(error), 600)}`;
    return failing({ ...attempt, warnings: [...(attempt.warnings ?? []), detail] }, { cause: 'setup', detail });
  }
}

function settle(workspace: Workspace, { step, outcome, answered }: Attempt): Workspace {
  if (step === 'setup' && outcome.phase === 'completed') return saveWorkspace({ ...workspace, is_set_up: true });
  if (step || !(workspace.note || workspace.unresolved)) return workspace;
  return saveWorkspace({
    ...workspace,
    unresolved: stillMarked(workspace),
    note: answered ? undefined : workspace.note,
  });
}

async function withChange(
  task: Task,
  workspace: Workspace,
  conclusion: Conclusion,
  ignored: string[],
): Promise<Attempt> {
  const { attempt } = conclusion;
  const objects = await Objects.of(workspace.common_dir);
  const commits = { from: workspace.began?.[task.key] ?? workspace.start, to: workspace.work };
  const changed = new Set(await objects.changedPaths(commits.from, commits.to));
  const uncarried = await ignoredWork(task, workspace, conclusion, { ignored, changed });
  const warning = uncarried.length > 0 ? `${IGNORED}: ${oneLine(JSON.stringify(uncarried), 300)}` : [];
  const stray = (await editedSubmodules(workspace)).map((path) => `${IGNORED}: those in the submodule ${path}`);
  const changed_files = [...changed].map(decode).sort();
  const untouched = (task.rebases && workspace.one_sided?.filter((file) => !changed_files.includes(file))) || [];
  const oneSided =
    untouched.length > 0 ? `Only one side of these conflicts is kept: ${oneLine(JSON.stringify(untouched), 300)}` : [];
  return { ...attempt, commits, changed_files, warnings: [attempt.warnings ?? [], warning, oneSided, stray].flat() };
}
