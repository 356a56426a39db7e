import { StepFailure } from '../model/failure.js';
import type { Task } from '../model/task.js';
import type { Worktree } from '../model/worktree.js';
import { branchOf } from '../model/worktree.js';
import { readGroup } from '../store/groups.js';
import { readTask } from '../store/tasks.js';
import { listThreads } from '../store/threads.js';
import { readWorkspace, saveWorkspace, type Workspace, withInputs, worksTaken } from '../store/workspaces.js';
import { takeBase } from '../workspace/base.js';
import { combine, offerNewBases } from '../workspace/combine.js';
import { Objects } from '../workspace/objects.js';
import { repositoryAt } from '../workspace/repository.js';
import { setRefs } from '../workspace/worktree.js';
import { describeConflicts, mendCommands } from './mend.js';
import { asCompleted } from './vouching.js';

/** A task's workspace, which starts from what the caller saw and the merged changes of the tasks before it. */
export async function newWorkspace(
  task: Task,
  { key, common_dir, base, root, is_remote }: Worktree,
): Promise<Workspace> {
  if (task.key !== key) throw new Error('the task that it follows has none');
  const worktrees = (task.after ?? []).flatMap((input) => readTask(input)?.worktree ?? []);
  const inputs = worktrees.filter((input) => input.common_dir === common_dir).map((input) => input.key);
  const objects = await Objects.of(common_dir);
  const first = base ? await firstAmong(inputs, task.group) : undefined;
  let start = first?.work ?? base ?? (await takeBase(objects, requireCheckout(root)));
  const others = inputs.filter((input) => input !== first?.key);
  const included = new Set(first && others.length > 0 ? withInputs([first.key]).map((input) => input.key) : []);
  const rest = await Promise.all(
    withInputs(others)
      .filter((input) => !included.has(input.key))
      .map(asCompleted),
  );
  const { tree, merged, conflicts } = await combine(
    objects,
    start,
    rest.map((workspace) => ({ workspace, from: workspace.start })),
  );
  if (merged.length > 0) start = await objects.commit(tree, [start], 'The work of the earlier tasks');
  if (conflicts.length > 0) {
    const named = conflicts.map((conflict) => ({
      ...conflict,
      against: [...new Set([first?.key ?? [], conflict.against].flat())],
    }));
    const menders = await offerNewBases(objects, start, named);
    const detail = `The tasks that it comes after do not merge: ${describeConflicts(named)}`;
    throw new StepFailure({
      cause: 'conflict',
      detail,
      action: `${mendCommands(menders, 'conflict')} && {resume all} --wait`,
    });
  }
  if (start !== base) await setRefs(common_dir, [[key, start]]);
  const took = Object.fromEntries([first ?? [], rest].flat().map((input) => [input.key, input.work]));
  return saveWorkspace({ key, common_dir, branch: is_remote && branchOf(key), start, work: start, inputs, took });
}

/**
 * An input's work holds the base and all that it came after, so a long chain is not merged anew at each link. It lacks
 * their later follow-ups, though, and then the merging begins with a task that comes after none.
 */
async function firstAmong(inputs: string[], group: string): Promise<Workspace | undefined> {
  if (!inputs[0]) return undefined;
  const threads = new Set(listThreads());
  const hasFollowUps = readGroup(group)?.tasks.some((key) => threads.has(key));
  let isBehind = false;
  for (const [key, taken] of hasFollowUps ? worksTaken(inputs[0]) : []) {
    const input = threads.has(key) ? readWorkspace(key) : undefined;
    if (input && (await asCompleted(input)).work !== taken) isBehind = true;
  }
  const first = isBehind ? withInputs(inputs)[0] : readWorkspace(inputs[0]);
  return first && asCompleted(first);
}

export function requireCheckout(root: string): { root: string; gitDir: string } {
  const checkout = repositoryAt(root);
  if (!checkout) throw new Error(`the checkout ${root} is gone`);
  return checkout;
}
