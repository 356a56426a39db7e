import { join } from 'node:path';
import { SubagentError } from '../../model/error.js';
import { findSecrets, mask } from '../../model/secrets.js';
import { oneLine } from '../../model/text.js';
import { bestEffort, listFolder, readText } from '../../os/files.js';
import { readTask } from '../../store/tasks.js';
import { currentTree } from '../../workspace/base.js';
import { decode } from '../../workspace/git.js';
import { foldersAbove } from '../../workspace/listing.js';
import { type Checkout, type Objects, OWN_IDENTITY } from '../../workspace/objects.js';
import { filteredAmong } from '../../workspace/unseen.js';
import { promptOf } from '../prompt.js';
import { markLanded } from './parts.js';
import { pathsOf, type Target } from './target.js';

const SUBJECT_CHARS = 72;

/** A commit for each task, on the branch or else on the checkout's HEAD. What the user has not committed stays out. */
export async function branchTarget(objects: Objects, checkout: Checkout, branch: string): Promise<Target> {
  const ref = `refs/heads/${branch}`;
  await checkBranch(objects, branch, ref);
  const tip = await objects.resolve(ref);
  const parent = tip ?? (await objects.resolve('HEAD', objects.at(checkout)));
  return {
    name: ref,
    isNew: !tip,
    async read(workspaces) {
      await checkUnfiltered(objects, checkout, await pathsOf(objects, workspaces));
      return (parent && (await objects.resolve(`${parent}^{tree}`))) || objects.emptyTree();
    },
    async obstacleIn(conflicts) {
      const head = (await objects.resolve('HEAD', objects.at(checkout))) ?? (await objects.emptyTree());
      const unsaved = await objects.changedPaths(head, await currentTree(objects, checkout));
      const places = new Set(unsaved.flatMap((path) => [...foldersAbove(path), path]).map(decode));
      // To resolve it, the author would have to put the user's uncommitted work on the branch.
      const file = conflicts.flatMap(({ files }) => files).find((path) => places.has(path));
      return (
        file &&
        `${file} is uncommitted or in a submodule, and the change builds on it. Commit it first, or leave --branch out`
      );
    },
    commitOf: (tree) => objects.commit(tree, parent ? [parent] : [], `The work for ${branch}`),
    async write(before, { merged }, works) {
      const identity = await committerOf(objects);
      const commits: string[] = [];
      const byTask = merged.filter(({ workspace }, index) => workspace.key !== merged[index + 1]?.workspace.key);
      for (const [index, { workspace, tree }] of byTask.entries()) {
        const previous = commits.at(-1) ?? parent;
        if (tree !== (byTask[index - 1]?.tree ?? before))
          commits.push(await objects.commit(tree, previous ? [previous] : [], messageFor(workspace.key), identity));
      }
      const last = commits.at(-1) ?? parent;
      // With the old value, git refuses if the branch has moved meanwhile.
      if (last) await objects.git([...identity, 'update-ref', '-m', 'subagent-cli apply', ref, last, tip ?? '']);
      await markLanded(ref, works);
      return { commits };
    },
  };
}

/** We run no filter, and a file that should be stored encrypted would be committed as it is. */
async function checkUnfiltered(objects: Objects, checkout: Checkout, paths: string[]): Promise<void> {
  const [filtered] = await filteredAmong(objects.at(checkout), objects.make.filters, paths);
  if (filtered === undefined) return;
  const detail = `${decode(filtered)} goes through a git filter, which --branch does not run`;
  throw new SubagentError('unsupported', detail, 'Leave --branch out and commit the result');
}

/** A rebase detaches HEAD, and writes the branch at its end. */
function isBeingRebased(commonDir: string, ref: string): boolean {
  const gitDirs = [
    commonDir,
    ...listFolder(join(commonDir, 'worktrees')).map((name) => join(commonDir, 'worktrees', name)),
  ];
  const notes = gitDirs.flatMap((folder) =>
    ['rebase-merge', 'rebase-apply'].map((kind) => join(folder, kind, 'head-name')),
  );
  return notes.some((note) => readText(note)?.trim() === ref);
}

async function checkBranch({ git, commonDir }: Objects, branch: string, ref: string): Promise<void> {
  const isValid =
    branch !== 'HEAD' &&
    (await git(['check-ref-format', ref]).then(
      () => true,
      () => false,
    ));
  if (!isValid)
    throw new SubagentError('invalid_usage', `${JSON.stringify(branch)} is no name for a branch`, 'Correct --branch');
  // Without `-z`, on which a git before 2.36 would fail with its usage, and not with the version that is needed.
  const listed = decode(await git(['worktree', 'list', '--porcelain'])).split('\n');
  if (!listed.includes(`branch ${ref}`) && !isBeingRebased(commonDir, ref)) return;
  const detail = `The branch ${branch} is checked out, and its files would no longer match it`;
  throw new SubagentError('invalid_usage', detail, 'Leave --branch out and commit the result, or name another branch');
}

/** Ours, where the user has no identity. */
export function committerOf({ git }: Objects): Promise<string[]> {
  return git(['-c', 'user.useConfigOnly=true', 'var', 'GIT_AUTHOR_IDENT']).then(
    () => [],
    () => OWN_IDENTITY,
  );
}

export function messageFor(key: string): string {
  const task = bestEffort(() => readTask(key));
  const firstLine = (task && bestEffort(() => /\S.*/.exec(promptOf(task))?.[0])) ?? 'Work of a sub-agent';
  const trailers = task ? `\n\nTask: ${task.name ?? key}\nAgent: ${task.request.agent}` : '';
  return oneLine(mask(firstLine, findSecrets(process.env)), SUBJECT_CHARS) + trailers;
}
