// The last step of a task with --pr. Repeating it, after a failure or a kill at any point, does only what is left.

import { StepFailure } from '../model/failure.js';
import type { Hosted, Remote } from '../model/remote.js';
import { fenced } from '../model/review-prompt.js';
import type { Masker } from '../model/secrets.js';
import type { Task } from '../model/task.js';
import { cut, oneLine } from '../model/text.js';
import { branchOf, type Worktree } from '../model/worktree.js';
import { fetchBranch, fetchTip, push } from '../remote/clone.js';
import { storedToken } from '../remote/gh.js';
import { openPull, wasMerged } from '../remote/pulls.js';
import { withClaim } from '../store/locks.js';
import { maskerFor } from '../store/signatures.js';
import { readTask } from '../store/tasks.js';
import { readWorkspace, saveWorkspace, type Workspace, worksTaken } from '../store/workspaces.js';
import { offerNewBase } from '../workspace/combine.js';
import { decode } from '../workspace/git.js';
import { Objects } from '../workspace/objects.js';
import { committerOf, messageFor } from './apply/branch.js';
import { markLanded } from './apply/parts.js';
import { mendCommands } from './mend.js';
import { answerOf, promptOf } from './prompt.js';
import { checkChange, checkSubmodules } from './pushable.js';
import { looseEdits } from './team/loose-edits.js';
import { finishing, unfinishedAfter } from './vouching.js';

/** GitHub takes 256 and 65,536. */
const [TITLE_CHARS, ANSWER_CHARS] = [120, 20_000];

/** Returns the pull request's URL, or `undefined` if nothing was changed. */
export async function publish(task: Task): Promise<string | undefined> {
  const { key, common_dir } = task.worktree as Worktree;
  const [hosted, branch] = [task.request.remote?.hosted as Hosted, branchOf(key)];
  const [objects, workspace] = [await Objects.of(common_dir), readWorkspace(key) as Workspace];
  await checkSubmodules(workspace);
  const unfinished = await unfinishedAfter(task);
  if (unfinished) {
    const detail = `The worktree has edits of ${unfinished.name ?? unfinished.key}, which has not completed`;
    throw new StepFailure({ cause: 'publish', detail, action: finishing(unfinished) });
  }
  const loose = await looseEdits(workspace, objects);
  if (loose) throw new StepFailure(loose);
  const pushed = workspace.landed?.[branch]?.work;
  const hasNews = (await objects.changedPaths(pushed ?? workspace.start, workspace.work)).length > 0;
  if (!hasNews && (!pushed || workspace.pr_url)) return workspace.pr_url;

  const masker = maskerFor(task, { ...process.env, STORED_TOKEN: await storedToken(hosted.host) });
  if (hasNews && !(await pushWork(task, workspace, objects, masker))) return workspace.pr_url;
  const pr_url = await openPull(hosted, branch, describe(readTask(key) ?? task, task, masker));
  await note(key, pr_url);
  return pr_url;
}

function note(key: string, pr_url: string | undefined): Promise<unknown> {
  return withClaim('workspace', key, async () => saveWorkspace({ ...(readWorkspace(key) as Workspace), pr_url }));
}

/** Says whether there is a branch now. */
async function pushWork(task: Task, workspace: Workspace, objects: Objects, masker: Masker): Promise<boolean> {
  const [remote, branch] = [task.request.remote as Remote, branchOf(workspace.key)];
  const tip = await fetchBranch(remote, branch);
  const { parent, tree } = await (tip ? onBranch(task, workspace, objects, tip) : afresh(task, workspace, objects));
  const before = (await objects.resolve(`${parent}^{tree}`)) as string;
  if (!tip && tree === before) return false;
  if (tree !== before) {
    await checkChange(objects, workspace, [before, tree], masker);
    const message = masker.mask(messageFor(task.key));
    await push(remote, await objects.commit(tree, [parent], message, await committerOf(objects)), branch);
  }
  // Its pull request may have been closed, so one is due until it is known again.
  await note(workspace.key, undefined);
  // An input's later follow-up is not pushed, and must not count as landed.
  const works = [...worksTaken(workspace.key).set(workspace.key, workspace.work)].map(([key, work]) => [
    key,
    { work, before, after: tree },
  ]);
  await markLanded(branch, Object.fromEntries(works));
  return true;
}

interface Next {
  parent: string;
  tree: string;
}

/** Others may have pushed to the branch, so only what is new goes on top of what it holds now. */
async function onBranch(task: Task, workspace: Workspace, objects: Objects, tip: string): Promise<Next> {
  const { key, start, work, landed, pr_url } = workspace;
  // After a rebase, `start` is a commit of the branch.
  const from = landed?.[branchOf(key)]?.work ?? (pr_url ? start : (task.worktree?.base as string));
  const { tree, conflicts } = await objects.pick(tip, from, work);
  if (!conflicts) return { parent: tip, tree };
  await offerNewBase(objects, key, { commit: tip, from, inputs: [] });
  const detail = `${branchOf(key)} has new commits that conflict with the work, in ${conflicts.map(decode).join(', ')}`;
  throw new StepFailure({ cause: 'publish', detail, action: mendCommands([task.key], 'conflict') });
}

/** A branch that is gone was merged or given up. Either way, the new one has what the default branch lacks. */
async function afresh(task: Task, { key, work, landed, pr_url }: Workspace, objects: Objects): Promise<Next> {
  const [base, pushed] = [task.worktree?.base as string, landed?.[branchOf(key)]?.work];
  const parent = pushed && (await fetchTip(task.request.remote as Remote));
  // What was merged may have been changed or removed there since.
  const isMerged = parent && pr_url && (await wasMerged(task.request.remote?.hosted as Hosted, branchOf(key)));
  for (const from of parent ? (isMerged ? [pushed, base] : [base, pushed]) : []) {
    const { tree, conflicts } = await objects.pick(parent as string, from, work);
    if (!conflicts) return { parent: parent as string, tree };
  }
  return { parent: base, tree: (await objects.resolve(`${work}^{tree}`)) as string };
}

/** The answer is in a fence, where it can mention nobody and close no issue. */
function describe(first: Task, latest: Task, masker: Masker): { title: string; body: string } {
  const { issue } = first;
  const title = issue?.title || (/\S.*/.exec(promptOf(first))?.[0] ?? '');
  const answer = fenced(cut(masker.mask(answerOf(latest)), ANSWER_CHARS));
  const body = [issue ? `Closes #${issue.number}` : [], `Written by ${latest.request.agent}, which says:`, answer];
  return { title: oneLine(masker.mask(title), TITLE_CHARS), body: body.flat().join('\n\n') };
}
