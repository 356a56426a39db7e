// What a worker has sent, into the task's own records.
import { ELSEWHERE, type Loan } from '../../model/lending.js';
import { requestFor } from '../../model/step.js';
import type { Attempt, Running, Task } from '../../model/task.js';
import { mayWrite } from '../../model/team.js';
import type { Worktree } from '../../model/worktree.js';
import type { Run } from '../../queue/protocol.js';
import { withClaim } from '../../store/locks.js';
import { readWorkspace, saveWorkspace, type Workspace } from '../../store/workspaces.js';
import { capture } from '../../workspace/capture.js';
import { decode, entriesIn } from '../../workspace/git.js';
import { Objects } from '../../workspace/objects.js';
import { takePack } from '../../workspace/packs.js';
import { checkOut, isThere, setRefs } from '../../workspace/worktree.js';
import { judgeAnswer } from '../judge.js';
import { MARKER } from '../rebase.js';

export interface Change {
  tree: string;
  pack: Buffer;
}

export async function attemptOf(
  task: Task,
  { answer, ...ended }: Required<Run>['ended'],
  warning?: string,
): Promise<Attempt> {
  const { step } = task.state as Running;
  const request = requestFor(task, step);
  const { outcome, model, duration_ms, answered, exit_code, session_id, usage, denied, warnings = [] } = ended;
  const judged = await judgeAnswer(task, step, outcome, answer);
  return {
    ...{
      step,
      agent: request.agent,
      cli: request.cli,
      tree: ELSEWHERE,
      worker: task.loan?.worker,
      ended_at: Date.now(),
    },
    ...{ model, duration_ms, answered, exit_code, session_id, usage, denied, answer_bytes: Buffer.byteLength(answer) },
    ...judged,
    warnings: [...warnings, ...(judged.warnings ?? []), warning ?? []].flat(),
  };
}

/** Commits the worker's tree to the workspace, and returns the attempt with what that showed. Repeating it is harmless. */
export function withChange(task: Task, attempt: Attempt, change: Change | undefined): Promise<Attempt> {
  const { key, common_dir } = task.worktree as Worktree;
  return withClaim('workspace', key, async () => {
    const objects = await Objects.of(common_dir);
    let workspace = await capture(readWorkspace(key) as Workspace, 'author');
    if (change) workspace = await commitChange(objects, workspace, task.loan as Loan, change);
    if (!attempt.step && (workspace.note || workspace.unresolved)) {
      const note = attempt.answered ? undefined : workspace.note;
      workspace = saveWorkspace({ ...workspace, note, unresolved: await markedIn(objects, workspace) });
    }
    if (!mayWrite(task) || attempt.step === 'review') return attempt;
    const commits = { from: workspace.began?.[task.key] ?? workspace.start, to: workspace.work };
    const changed_files = (await objects.changedPaths(commits.from, commits.to)).map(decode).sort();
    const isUnresolved =
      !attempt.step && !attempt.sent && workspace.unresolved && attempt.outcome.phase === 'completed';
    const failure = {
      cause: 'conflict',
      detail: `Conflict markers are left in ${workspace.unresolved?.join(', ')}`,
    } as const;
    return { ...attempt, commits, changed_files, ...(isUnresolved && { outcome: { phase: 'failed', failure } }) };
  });
}

async function commitChange(
  objects: Objects,
  workspace: Workspace,
  loan: Loan,
  { tree, pack }: Change,
): Promise<Workspace> {
  const message = `Work of task ${workspace.key}`;
  await takePack(objects, pack, 'change');
  let work = await objects.commit(tree, [loan.work], message);
  // It has been recorded before, or somebody has edited the folder here meanwhile.
  if (workspace.work !== loan.work)
    work = await objects.commit((await objects.pick(workspace.work, loan.work, work)).tree, [workspace.work], message);
  await setRefs(workspace.common_dir, [[workspace.key, work]]);
  const saved = saveWorkspace({ ...workspace, work, is_checked_out: false });
  if (!workspace.is_checked_out || !isThere(saved)) return saved;
  // A push or a review has made a folder here, and the user may edit in it.
  await checkOut(saved);
  return saveWorkspace({ ...saved, is_checked_out: true });
}

async function markedIn(objects: Objects, { unresolved, work }: Workspace): Promise<string[] | undefined> {
  if (!unresolved) return undefined;
  const pattern = MARKER.source.replace('\\d', '0-9');
  const grep = ['--literal-pathspecs', 'grep', '--no-color', '-lzE', pattern, work, '--', ...unresolved];
  // Git exits with 1 where none has any.
  const marked = entriesIn(await objects.git(grep).catch(() => '')).map((entry) =>
    decode(entry.slice(work.length + 1)),
  );
  return marked.length > 0 ? marked : undefined;
}
