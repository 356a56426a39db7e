import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { removeFile, rename } from '../os/files.js';
import { saveWorkspace, type Workspace } from '../store/workspaces.js';
import { entriesIn, type Git } from './git.js';
import { copyIndex, foldersAbove, listUnsaved, statOf, survey, uncoveredAmong } from './listing.js';
import { withNestedFiles } from './nested.js';
import { Objects, stage } from './objects.js';
import { moduleFolders } from './provide.js';
import { checkoutOf, containersGit, isThere, seenIndex, setRefs } from './worktree.js';

/** What has changed in the folder since we last looked. Only the owner of its claim may have the index refreshed. */
export async function listEdits(workspace: Workspace, { refreshes = false } = {}): Promise<string[]> {
  if (!workspace.is_checked_out || !isThere(workspace)) return [];
  const [objects, checkout] = [await Objects.of(workspace.common_dir), checkoutOf(workspace)];
  const seen = objects.at(checkout, seenIndex(workspace.key));
  const inContainer = join(containersGit(workspace.key), 'worktree', 'index');
  const hasContainer = lstatSync(inContainer, { throwIfNoEntry: false })?.isFile();
  const workers = objects.at(checkout, hasContainer ? inContainer : undefined);
  const [unsaved, forced] = await Promise.all([
    listUnsaved(checkout.root, seen, { refreshes }),
    addedByForce(workers, seen),
  ]);
  // The author may have made the very bytes that a setup or a check had left there.
  const rewritten = Object.entries(workspace.left_behind ?? {}).filter(
    ([path, stamp]) => stampOf(checkout.root, path) !== stamp,
  );
  const edits = [
    ...(await withoutUncovered(workspace, unsaved, workers)),
    ...forced.filter((path) => statOf(checkout.root, path)),
    ...rewritten.map(([path]) => path),
  ];
  // A worker may have changed the rule by which git ignores them.
  const provided = new Set(workspace.provided);
  const own = edits.filter((path) => ![...foldersAbove(path), path].some((part) => provided.has(part)));
  return withNestedFiles(objects, checkout.root, own);
}

/** A setup's ignored files become work only where the worker has put them in git. */
async function withoutUncovered(workspace: Workspace, paths: string[], workers: Git): Promise<string[]> {
  const before = workspace.ignored_after_setup;
  const uncovered = before && uncoveredAmong(checkoutOf(workspace).root, paths, before);
  if (!uncovered?.size) return paths;
  const added = new Set(entriesIn(await workers(['ls-files', '-z', '--cached']).catch(() => '')));
  return paths.filter((path) => !uncovered.has(path) || added.has(path));
}

/** Ignored files that the worker has put in git all the same. */
async function addedByForce(workers: Git, seen: Git): Promise<string[]> {
  const list = async (git: Git): Promise<string[]> =>
    entriesIn(await git(['ls-files', '-z', '--cached', '--ignored', '--exclude-standard']));
  const tracked = await list(workers).catch(() => []);
  const known = new Set(tracked.length > 0 ? await list(seen) : []);
  return tracked.filter((path) => !known.has(path));
}

/** Notes the ignored files of a setup. A later one cannot tell its own from the author's. */
async function withInstalled(workspace: Workspace, objects: Objects): Promise<Workspace> {
  const { key, provided = [], is_set_up } = workspace;
  const checkout = checkoutOf(workspace);
  const git = objects.at(checkout, seenIndex(key));
  const [modules, { ignored }] = await Promise.all([
    moduleFolders(git),
    survey(checkout.root, git, { withIgnored: true }),
  ]);
  return saveWorkspace({
    ...workspace,
    provided: modules.length > 0 ? [...provided, ...modules] : workspace.provided,
    ignored_after_setup: is_set_up ? workspace.ignored_after_setup : { paths: ignored, at: Date.now() },
  });
}

function stampOf(root: string, path: string): string {
  return String(statOf(root, path)?.mtimeNs);
}

/**
 * Commits the folder's edits to `work`. What a setup or a check leaves behind is no part of the work, except that
 * a check may rewrite a file of the change, as a formatter does.
 */
export async function capture(found: Workspace, by: 'author' | 'setup' | 'verify'): Promise<Workspace> {
  const { key, common_dir, start, work } = found;
  const [objects, checkout] = [await Objects.of(common_dir), checkoutOf(found)];
  const workspace = by === 'setup' && isThere(found) ? await withInstalled(found, objects) : found;
  const edits = await listEdits(workspace, { refreshes: true });
  if (edits.length === 0) return workspace;
  const own = new Set(by === 'author' ? edits : by === 'verify' ? await objects.changedPaths(start, work) : []);
  const left = new Map(Object.entries(workspace.left_behind ?? {}));
  for (const path of edits) {
    if (own.has(path)) left.delete(path);
    else left.set(path, stampOf(checkout.root, path));
  }
  const draft = `${seenIndex(key)}.new`;
  removeFile(`${draft}.lock`);
  copyIndex(seenIndex(key), draft);
  // What we have seen is noted first and counts last, so an edit in between is met again.
  const seen = objects.at(checkout, draft);
  await stage(seen, checkout.root, edits);
  const taken = edits.filter((path) => own.has(path));
  // With nothing left behind, what we have seen is the work.
  const treeOfWork = async (): Promise<string> =>
    left.size === 0 ? (await seen(['write-tree'])).trim() : objects.withFiles(work, checkout, taken);
  const commit = taken.length > 0 && (await objects.commit(await treeOfWork(), [work], `Work of task ${key}`));
  if (commit) await setRefs(common_dir, [[key, commit]]);
  const saved = saveWorkspace({ ...workspace, work: commit || work, left_behind: Object.fromEntries(left) });
  rename(draft, seenIndex(key));
  return saved;
}
