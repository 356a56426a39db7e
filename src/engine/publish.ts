// The last step of a task with --pr. Repeating it, after a failure or a kill at any point, does only what is left.

import { branchOf, type Hosted, type Remote } from '../model/remote.js';
import { fenced } from '../model/review-prompt.js';
import { Masker, secretForms } from '../model/secrets.js';
import type { Task } from '../model/task.js';
import { cut, oneLine } from '../model/text.js';
import type { Worktree } from '../model/worktree.js';
import { fetchBranch, push } from '../remote/clone.js';
import { openPull } from '../remote/pulls.js';
import { readSignatures } from '../store/signatures.js';
import { readTask } from '../store/tasks.js';
import { readWorkspace, type Workspace, withInputs } from '../store/workspaces.js';
import { Objects } from '../workspace/objects.js';
import { patchBetween } from '../workspace/patch.js';
import { committerOf, messageFor } from './apply/branch.js';
import { markLanded } from './apply/parts.js';
import { answerOf, promptOf } from './prompt.js';

/** GitHub takes 256 and 65,536. */
const [TITLE_CHARS, ANSWER_CHARS] = [120, 20_000];

/** Returns the pull request's URL, or `undefined` if nothing was changed. */
export async function publish(task: Task): Promise<string | undefined> {
  const { key, common_dir, base = '' } = task.worktree as Worktree;
  const [remote, branch, objects] = [task.request.remote as Remote, branchOf(key), await Objects.of(common_dir)];
  const { work, landed } = readWorkspace(key) as Workspace;
  const tip = await fetchBranch(remote, branch);
  // Others may have pushed to the branch, so only what is new goes on top of what it holds now.
  const [parent, from] = tip ? [tip, landed?.[branch]?.work ?? base] : [base, base];
  const before = (await objects.resolve(`${parent}^{tree}`)) as string;
  const { tree, conflicts } = await objects.pick(before, from, work);
  if (conflicts) throw new Error(`${branch} has new commits that conflict with the work, in ${conflicts.join(', ')}`);
  if (!tip && tree === before) return undefined;

  const signatures = task.attempts.flatMap((_, index) => readSignatures(task.key, index + 1));
  const masker = new Masker(secretForms(process.env), signatures);
  if (tree !== before) {
    const { text } = await patchBetween(common_dir, before, tree, { binary: false });
    const added = text.match(/^\+.*/gm)?.join('\n') ?? '';
    if (masker.mask(added) !== added)
      throw new Error(
        'The change holds a credential from the environment. Take it out of the worktree, or `send` the agent to',
      );
    const message = masker.mask(messageFor(task.key));
    await push(remote, await objects.commit(tree, [parent], message, await committerOf(objects)), branch);
  }
  await markLanded(
    branch,
    Object.fromEntries(
      withInputs([key]).map((one) => [one.key, { work: one.key === key ? work : one.work, before, after: tree }]),
    ),
  );
  return openPull(remote.hosted as Hosted, branch, describe(readTask(key) ?? task, task, masker));
}

/** The answer is in a fence, where it can mention nobody and close no issue. */
function describe(first: Task, latest: Task, masker: Masker): { title: string; body: string } {
  const { issue } = first;
  const title = issue?.title || (/\S.*/.exec(promptOf(first))?.[0] ?? '');
  const answer = fenced(cut(masker.mask(answerOf(latest)), ANSWER_CHARS));
  const body = [issue ? `Closes #${issue.number}` : [], `Written by ${latest.request.agent}, which says:`, answer];
  return { title: oneLine(masker.mask(title), TITLE_CHARS), body: body.flat().join('\n\n') };
}
