import { removeFile, rename } from '../os/files.js';
import { saveWorkspace, type Workspace } from '../store/workspaces.js';
import { copyIndex, foldersAbove, listUnsaved } from './listing.js';
import { withNestedFiles } from './nested.js';
import { Objects, stage } from './objects.js';
import { checkoutOf, isThere, seenIndex, setRefs } from './worktree.js';

/** What has changed in the folder since we last looked. It writes nothing. */
export async function listEdits(workspace: Workspace): Promise<string[]> {
  if (!workspace.is_checked_out || !isThere(workspace)) return [];
  const [objects, checkout] = [await Objects.of(workspace.common_dir), checkoutOf(workspace)];
  const unsaved = await listUnsaved(checkout.root, objects.at(checkout, seenIndex(workspace.key)));
  // A worker may have changed the rule by which git ignores them.
  const provided = new Set(workspace.provided);
  const own = unsaved.filter((path) => ![...foldersAbove(path), path].some((part) => provided.has(part)));
  return withNestedFiles(objects, checkout.root, own);
}

/**
 * Commits the folder's edits to `work`. What a setup or a check leaves behind is no part of the work, except that
 * a check may rewrite a file of the change, as a formatter does.
 */
export async function capture(workspace: Workspace, by: 'author' | 'setup' | 'verify'): Promise<Workspace> {
  const edits = await listEdits(workspace);
  if (edits.length === 0) return workspace;
  const { key, common_dir, start, work } = workspace;
  const [objects, checkout] = [await Objects.of(common_dir), checkoutOf(workspace)];
  const ofChange = new Set(by === 'verify' ? await objects.changedPaths(start, work) : []);
  const own = by === 'author' ? edits : edits.filter((path) => ofChange.has(path));
  const draft = `${seenIndex(key)}.new`;
  removeFile(`${draft}.lock`);
  copyIndex(seenIndex(key), draft);
  // What we have seen is noted first and counts last, so an edit in between is met again.
  await stage(objects.at(checkout, draft), checkout.root, edits);
  let saved = workspace;
  if (own.length > 0) {
    const commit = await objects.commit(await objects.withFiles(work, checkout, own), [work], `Work of task ${key}`);
    await setRefs(common_dir, [[key, commit]]);
    saved = saveWorkspace({ ...workspace, work: commit });
  }
  rename(draft, seenIndex(key));
  return saved;
}
