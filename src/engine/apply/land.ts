import { messageOf, SubagentError } from '../../model/error.js';
import type { Landing } from '../../model/landing.js';
import type { Task } from '../../model/task.js';
import { oneLine } from '../../model/text.js';
import { withClaim } from '../../store/locks.js';
import { taskExists } from '../../store/tasks.js';
import { readWorkspace, type Workspace, withInputs } from '../../store/workspaces.js';
import { type Combined, combine, offerNewBase, offerNewBases } from '../../workspace/combine.js';
import { decode } from '../../workspace/git.js';
import { type Checkout, Objects } from '../../workspace/objects.js';
import type { GivenEnv } from '../given-env.js';
import { requireCheckout } from '../inputs.js';
import { describeConflicts } from '../mend.js';
import { branchTarget } from './branch.js';
import { checkWhole, clearScratch } from './check.js';
import { checkoutTarget, findInterrupted, undo } from './checkout.js';
import { unfitAmong } from './fitness.js';
import { partsOf, worksOf } from './parts.js';
import type { Target } from './target.js';

/** How often we start again because the user changed one of the files while we checked. */
const MAX_ROUNDS = 3;

export interface Order {
  /** Tasks with worktrees in one repository. They are applied in this order, each after its inputs. */
  tasks: Task[];
  commonDir: string;
  root: string;
  branch?: string;
  /** Only find out whether it would land. */
  isDry?: boolean;
  /** Also what has landed before. */
  isAgain?: boolean;
  /** Also the work of follow-ups that have failed. */
  isForced?: boolean;
  givenEnv: GivenEnv;
  signal?: AbortSignal;
}

/** Merges away from the checkout, on top of what it holds now, checks the whole, and only then writes. */
export async function land(order: Order): Promise<Landing> {
  const { tasks, commonDir, root, branch, signal } = order;
  try {
    const [objects, checkout] = [await Objects.of(commonDir), requireCheckout(root)];
    const section = async (): Promise<Landing> => {
      const keys = withInputs(tasks.flatMap(({ worktree }) => worktree?.key ?? [])).map(({ key }) => key);
      await clearScratch(claimOf(order), commonDir);
      if (!branch) await clearTheWay(objects, checkout, keys, order);
      const target = branch ? await branchTarget(objects, checkout, branch) : checkoutTarget(objects, checkout);
      for (let round = 0; round < MAX_ROUNDS; round++) {
        const landing = await tryOnce(
          objects,
          target,
          keys.flatMap((key) => readWorkspace(key) ?? []),
          order,
        );
        if (landing) return { ...landing, branch };
      }
      throw new Error('the files kept changing while they were checked');
    };
    return await withClaim('target', claimOf(order), section, signal);
  } catch (error) {
    if (error instanceof SubagentError) throw error;
    const detail = signal?.aborted
      ? 'It was stopped before anything landed'
      : `It could not land: ${oneLine(messageOf(error), 600)}`;
    return { applied: false, failure: { cause: 'setup', detail } };
  }
}

/** An interrupted apply of the same tasks is undone and done anew. Another's is for the user to decide. */
async function clearTheWay(objects: Objects, checkout: Checkout, keys: string[], { isDry }: Order): Promise<void> {
  const interrupted = await findInterrupted(objects, checkout.root);
  if (!interrupted) return;
  const theirs = Object.keys(interrupted.works);
  if (!isDry && theirs.every((key) => keys.includes(key))) return void (await undo(objects, checkout, interrupted));
  const action = `subagent-cli apply ${theirs.every(taskExists) ? theirs.join(' ') : '--undo'}`;
  throw new SubagentError(
    'invalid_usage',
    `An apply in ${checkout.root} was interrupted, and only part of it is there. \`apply --undo\` takes it back`,
    action,
  );
}

async function tryOnce(
  objects: Objects,
  target: Target,
  workspaces: Workspace[],
  order: Order,
): Promise<Landing | undefined> {
  const failure = await unfitAmong(objects, workspaces, order.isForced);
  if (failure) return { applied: false, failure };
  const before = await target.read(workspaces);
  const isAllNew = target.isNew || order.isAgain;
  const { parts, reverted } = await partsOf(objects, before, workspaces, isAllNew ? undefined : target.name);
  let combined = await combine(objects, before, parts);
  if (combined.conflicts.length > 0) return conflicted(objects, target, combined);
  if (combined.tree !== before && order.tasks.some(({ request }) => request.options.verify)) {
    const commit = await target.commitOf(combined.tree);
    const trial = await checkWhole({
      ...order,
      target: claimOf(order),
      commit,
      own: await objects.changedPaths(before, commit),
    });
    if ('cause' in trial) {
      const { output, ...failure } = trial;
      const mayMend = failure.cause === 'verify' && !(await target.obstacleIn?.([]));
      const menders = mayMend ? await offerMerged(objects, target, before, combined, output) : undefined;
      return { applied: false, menders, failure: { ...failure, detail: `On the merged changes, ${failure.detail}` } };
    }
    // What lands is what passed, so a formatter's rewrite counts.
    const { tree = combined.tree } = trial;
    combined = {
      ...combined,
      tree,
      merged: combined.merged.map((part, index, all) => (index === all.length - 1 ? { ...part, tree } : part)),
    };
  }
  order.signal?.throwIfAborted();
  const repeated = parts.filter(({ workspace, from }) => from === workspace.work && from !== workspace.start);
  const facts = {
    changed_files: (await objects.changedPaths(before, combined.tree)).map(decode).sort(),
    already_applied: repeated.length > 0 ? repeated.map(({ workspace }) => workspace.key) : undefined,
    reverted: reverted.length > 0 ? [...new Set(reverted)].map(decode) : undefined,
  };
  if (order.isDry) return { applied: false, ...facts };
  const written = await target.write(before, combined, worksOf(parts, target.name, before, combined.tree));
  return written && { applied: true, ...facts, ...written };
}

async function conflicted(objects: Objects, target: Target, { tree, conflicts }: Combined): Promise<Landing> {
  const detail = describeConflicts(conflicts);
  const obstacle = await target.obstacleIn?.(conflicts);
  if (obstacle) return { applied: false, conflicts, failure: { cause: 'conflict', detail, action: obstacle } };
  const menders = await offerNewBases(objects, await target.commitOf(tree), conflicts);
  return { applied: false, conflicts, menders, failure: { cause: 'conflict', detail } };
}

function claimOf({ commonDir, branch, root }: Order): string {
  return branch ? `${commonDir} ${branch}` : root;
}

/** The last author gets the others' work as its base, since nothing tells whose change is at fault. */
async function offerMerged(
  objects: Objects,
  target: Target,
  before: string,
  { merged }: Combined,
  why: string | undefined,
): Promise<string[]> {
  const [last, ...others] = merged.toReversed();
  if (!last) return [];
  const commit = await target.commitOf(others[0]?.tree ?? before);
  const inputs = others.map(({ workspace }) => workspace.key).reverse();
  await offerNewBase(objects, last.workspace.key, { commit, from: last.from, inputs, why });
  return [last.workspace.key];
}

/** `undefined` if there is no interrupted apply; else the files that stay because they have been edited since. */
export async function undoInterrupted(commonDir: string, root: string): Promise<string[] | undefined> {
  const objects = await Objects.of(commonDir);
  return withClaim('target', root, async () => {
    const interrupted = await findInterrupted(objects, root);
    return interrupted && undo(objects, requireCheckout(root), interrupted);
  });
}
