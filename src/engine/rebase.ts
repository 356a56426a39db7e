import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fenced } from '../model/review-prompt.js';
import { bestEffort, readText } from '../os/files.js';
import { saveWorkspace, type Workspace } from '../store/workspaces.js';
import { decode } from '../workspace/git.js';
import { Objects } from '../workspace/objects.js';
import { checkoutOf, setRefs } from '../workspace/worktree.js';

/** Git labels our markers with commit ids, which tells them from any in a test or a doc. */
export const MARKER = /^(<{7,}|>{7,}) [\da-f]{40}/m;

/** Puts the change on the base that it did not fit, with markers where it conflicts. */
export async function rebase(workspace: Workspace, base: Required<Workspace>['new_base']): Promise<Workspace> {
  const { key, common_dir, work } = workspace;
  const objects = await Objects.of(common_dir);
  const { tree, conflicts = [] } = await objects.pick(base.commit, base.from, work);
  const commit = await objects.commit(tree, [base.commit, work], `Work of task ${key}, on a new base`);
  await setRefs(common_dir, [[key, commit]]);
  const [fromNewer, fromOwn] = await Promise.all(
    [base.commit, work].map(async (side) => new Set(await objects.changedPaths(side, tree))),
  );
  const asNewer = conflicts.filter((path) => !fromNewer?.has(path)).map(decode);
  const asOwn = conflicts.filter((path) => fromNewer?.has(path) && !fromOwn?.has(path)).map(decode);
  const unmarked = (files: string[], side: string, other: string): string | false =>
    files.length > 0 &&
    `These are binary, or were deleted or moved on one side, and are now as ${side} left them: ${JSON.stringify(files)}. The other side is in commit ${other}.`;
  const note = [
    'Your change has been put on top of newer work, which is now in your folder too.',
    conflicts.length > 0 &&
      `They conflict in these files: ${JSON.stringify(conflicts.map(decode))}. Between the markers the newer work comes first and yours second. Keep what both meant, and remove the markers.`,
    unmarked(asNewer, 'the newer work', work),
    unmarked(asOwn, 'you', base.commit),
    base.why && `Together they fail a check:\n${fenced(base.why)}`,
  ];
  return saveWorkspace({
    ...workspace,
    start: base.commit,
    work: commit,
    inputs: [...new Set([...workspace.inputs, ...base.inputs])],
    is_checked_out: false,
    is_set_up: false,
    left_behind: undefined,
    began: undefined,
    new_base: undefined,
    landed: undefined,
    earlier: earlierTurns(workspace, base.from),
    note: note.filter(Boolean).join('\n'),
    unresolved: conflicts.length > 0 ? conflicts.map(decode) : undefined,
    one_sided: [...asNewer, ...asOwn],
  });
}

/** What comes before `from` had landed, and is in the new base. It stays part of the change for other targets. */
function earlierTurns({ start, earlier = [], landed = {} }: Workspace, from: string): Workspace['earlier'] {
  const included = earlier.findIndex((turns) => turns.from === from);
  if (included !== -1) return earlier.slice(0, included);
  const positions = (at: (work: string) => string): Record<string, string> =>
    Object.fromEntries(Object.entries(landed).map(([target, { work }]) => [target, at(work)]));
  const all = earlier.map((turns) => ({ ...turns, reached: { ...turns.reached, ...positions(() => turns.to) } }));
  return from === start ? all : [...all, { from: start, to: from, reached: positions((work) => work) }];
}

export function stillMarked(workspace: Workspace): string[] | undefined {
  const { root } = checkoutOf(workspace);
  const isMarked = (file: string): boolean => MARKER.test(bestEffort(() => readText(join(root, file))) ?? '');
  const marked = workspace.unresolved?.filter((file) => !existsSync(root) || isMarked(file));
  return marked?.length ? marked : undefined;
}
