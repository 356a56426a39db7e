import { posix } from 'node:path';
import { SubagentError } from '../../model/error.js';
import { fingerprint, shellQuote } from '../../model/text.js';
import { clearUnderway, readUnderway, saveUnderway, type Underway } from '../../store/landings.js';
import type { Workspace } from '../../store/workspaces.js';
import { commitOnHead, currentTree } from '../../workspace/base.js';
import { decode, encode } from '../../workspace/git.js';
import { foldersAbove, isMountPoint, statOf } from '../../workspace/listing.js';
import type { Checkout, Difference, Objects } from '../../workspace/objects.js';
import { setRefs } from '../../workspace/worktree.js';
import { writeFiles } from '../../workspace/write-files.js';
import { markLanded } from './parts.js';
import { pathsOf, type Target } from './target.js';

/** The files of a checkout. Its index, stash and HEAD are not touched. */
export function checkoutTarget(objects: Objects, checkout: Checkout): Target {
  const { root } = checkout;
  /** The user's own files that git ignores, and a change meets. */
  let unseen: string[] = [];
  return {
    name: root,
    async read(workspaces) {
      const [known, touched] = [await currentTree(objects, checkout), await pathsOf(objects, workspaces)];
      const inTheWay = touched.flatMap(foldersAbove).filter((folder) => statOf(root, folder)?.isDirectory() === false);
      // Git does not see a file that is ignored or marked as unchanged, and we would overwrite it.
      const tree = await objects.withFiles(known, checkout, [...new Set([...touched, ...inTheWay])]);
      const differences = await objects.differences(known, tree);
      await checkPresent(
        objects,
        differences.filter(({ path }) => !statOf(root, path)),
        checkout,
      );
      unseen = await unknownTo(
        workspaces,
        objects,
        tree,
        differences.filter(({ from }) => !from),
      );
      return tree;
    },
    async obstacleIn(conflicts) {
      const file = conflicts.flatMap(({ files }) => files).find((path) => isMountPoint(root, encode(path)));
      if (file) return `A sandbox guards ${file} while a command runs in it. Apply again from outside, when none does`;
      // It may hold keys, and an author's new base would have it.
      return (
        unseen[0] && `Git ignores your ${decode(unseen[0])}, which the change also has. Move yours aside, then: {again}`
      );
    },
    commitOf: (tree) => commitOnHead(objects, checkout, tree),
    async write(before, { tree: after }, works) {
      const underway = { root, before, after, works };
      const kept = await objects.commit(after, [await objects.commit(before, [], 'Before an apply')], 'After it');
      await setRefs(objects.commonDir, [[refOf(root), kept]]);
      saveUnderway(underway);
      const edited = await writeFiles(objects, checkout, before, after).catch(async (error) => {
        await undo(objects, checkout, underway);
        throw error;
      });
      if (edited.length === 0) saveUnderway({ ...underway, is_written: true });
      await close(objects, underway, edited.length === 0);
      return edited.length === 0 ? {} : undefined;
    },
  };
}

/** Git keeps a file outside a sparse checkout although it is not on disk, and we would take it for deleted. */
async function checkPresent(objects: Objects, [absent]: Difference[], checkout: Checkout): Promise<void> {
  if (!absent) return;
  const git = objects.at(checkout);
  const setting = await git(['config', '--bool', 'core.sparseCheckout']).catch(() => '');
  if (setting.trim() !== 'true') return;
  const path = decode(absent.path);
  throw new SubagentError(
    'unsupported',
    `The change has ${path}, which the sparse checkout ${checkout.root} leaves out`,
    `Apply it with --branch, or again after: git sparse-checkout add -- ${shellQuote(posix.dirname(path))}`,
  );
}

/** Those of the files of `tree` that no workspace has with the same content. */
async function unknownTo(
  workspaces: Workspace[],
  objects: Objects,
  tree: string,
  files: Difference[],
): Promise<string[]> {
  let paths = files.map(({ path }) => path);
  for (const commit of workspaces.flatMap(({ work, landed = {} }) => [
    work,
    ...Object.values(landed).map((one) => one.work),
  ])) {
    const differing = new Set(paths.length > 0 ? await objects.changedPaths(commit, tree) : []);
    paths = paths.filter((path) => differing.has(path));
  }
  return paths;
}

/** An apply that was interrupted while some of its files were written and some not. */
export async function findInterrupted(objects: Objects, root: string): Promise<Underway | undefined> {
  const underway = readUnderway(root);
  if (!underway?.is_written) return underway;
  await close(objects, underway, true);
  return undefined;
}

/** Puts back what an interrupted apply wrote. Returns the files that have been edited since, which stay as they are. */
export async function undo(objects: Objects, checkout: Checkout, underway: Underway): Promise<string[]> {
  const edited = await writeFiles(objects, checkout, underway.after, underway.before, { regardless: true });
  await close(objects, underway, false);
  return edited.map(decode);
}

async function close(objects: Objects, { root, works }: Underway, hasLanded: boolean): Promise<void> {
  if (hasLanded) await markLanded(root, works);
  clearUnderway(root);
  await setRefs(objects.commonDir, [[refOf(root), undefined]]);
}

function refOf(root: string): string {
  return `applying-${fingerprint(root)}`;
}
