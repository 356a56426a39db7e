import { withClaim } from '../../store/locks.js';
import { type Landed, readWorkspace, saveWorkspace, type Workspace } from '../../store/workspaces.js';
import type { Part } from '../../workspace/combine.js';
import type { Objects } from '../../workspace/objects.js';
import type { Works } from './target.js';

/** What has become of one earlier apply. */
interface Trace {
  /** The files that it changed, and those in which some of that is still there. */
  changed: Set<string>;
  remaining: Set<string>;
}

/**
 * What of each workspace has yet to land on `tree`. What landed before is not merged again, since the user may have
 * edited it, unless nothing of it is left. `reverted` are the files that have lost their share of such a change.
 */
export async function partsOf(
  objects: Objects,
  tree: string,
  workspaces: Workspace[],
  /** Left out where all counts as new. */
  target: string | undefined,
): Promise<{ parts: Part[]; reverted: string[] }> {
  const traces = new Map<string, Trace | undefined>();
  const [parts, reverted]: [Part[], string[]] = [[], []];
  for (const workspace of workspaces) {
    const landed = target === undefined ? undefined : workspace.landed?.[target];
    const name = `${landed?.before} ${landed?.after}`;
    // Git may have pruned those old trees.
    if (landed && !traces.has(name)) traces.set(name, await traceOf(objects, landed, tree).catch(() => undefined));
    const trace = traces.get(name);
    if (!landed || !trace) {
      parts.push(...(landed ? [{ workspace, from: landed.work }] : wholeOf(workspace, target)));
      continue;
    }
    // A later task may have undone all of this one, which then stands or falls with the whole.
    const own = (await objects.changedPaths(workspace.start, landed.work)).filter((path) => trace.changed.has(path));
    const gone = own.filter((path) => !trace.remaining.has(path));
    const isGone = own.length > 0 ? gone.length === own.length : trace.changed.size > 0 && trace.remaining.size === 0;
    parts.push(...(isGone ? wholeOf(workspace, undefined) : [{ workspace, from: landed.work }]));
    if (!isGone) for (const path of gone) reverted.push(path);
  }
  return { parts, reverted };
}

/** With its turns from before a rebase, as far as that target lacks them. */
function wholeOf(workspace: Workspace, target: string | undefined): Part[] {
  const due = (workspace.earlier ?? []).flatMap(({ from, to, reached }) => {
    const part = { workspace: { ...workspace, work: to }, from: reached[target ?? ''] ?? from };
    return part.from === to ? [] : part;
  });
  return [...due, { workspace, from: workspace.start }];
}

/** Where taking the apply back would change nothing, nothing of it is there. */
async function traceOf(objects: Objects, { before, after }: Landed, tree: string): Promise<Trace> {
  const landed = await objects.commit(after, [], 'After an apply');
  const undone = await objects.pick(tree, landed, await objects.commit(before, [landed], 'Before it'));
  const remaining = new Set([...(await objects.changedPaths(tree, undone.tree)), ...(undone.conflicts ?? [])]);
  return { changed: new Set(await objects.changedPaths(before, after)), remaining };
}

export function worksOf(parts: Part[], target: string, before: string, after: string): Works {
  const due = parts.filter(({ workspace, from }) => from !== workspace.work);
  return Object.fromEntries(
    due.map(({ workspace: { key, start, work, landed }, from }) => [
      key,
      { work, before: (from !== start && landed?.[target]?.before) || before, after },
    ]),
  );
}

export async function markLanded(target: string, works: Works): Promise<void> {
  for (const [key, landed] of Object.entries(works)) {
    await withClaim('workspace', key, async () => {
      const workspace = readWorkspace(key);
      if (workspace)
        saveWorkspace({ ...workspace, landed: { ...workspace.landed, [target]: landed }, new_base: undefined });
    });
  }
}
