// What must not be pushed, or would arrive broken. Each check throws.
import type { Masker } from '../model/secrets.js';
import type { Workspace } from '../store/workspaces.js';
import { decode } from '../workspace/git.js';
import type { Objects } from '../workspace/objects.js';
import { addedLines } from '../workspace/patch.js';
import { editedSubmodules } from '../workspace/submodules.js';
import { filteredAmong } from '../workspace/unseen.js';
import { checkoutOf } from '../workspace/worktree.js';

export async function checkSubmodules(workspace: Workspace): Promise<void> {
  const [edited] = await editedSubmodules(workspace);
  if (edited) throw new Error(`Part of the work is in the submodule ${edited}, which a pull request here cannot carry`);
}

export async function checkChange(
  objects: Objects,
  workspace: Workspace,
  trees: [string, string],
  masker: Masker,
): Promise<void> {
  const written = (await objects.differences(...trees)).flatMap(({ path, to }) => (to ? path : []));
  // We upload no LFS object, and a file that should be stored encrypted would go as it is.
  const [filtered] = await filteredAmong(
    objects.at(checkoutOf(workspace)),
    [...objects.make.filters, 'filter.lfs'],
    written,
  );
  if (filtered) throw new Error(`${decode(filtered)} goes through Git LFS or another filter, which --pr does not run`);
  const added = await addedLines(objects, ...trees);
  if (masker.mask(added) !== added)
    throw new Error('The change holds a credential of yours. Take it out of the worktree, or `send` the agent to');
}
