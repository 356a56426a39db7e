import { delimiter, join } from 'node:path';
import { decode, type Git } from './git.js';
import { gitPath } from './listing.js';
import { Objects } from './objects.js';
import { checkoutOf, readSnapshot } from './snapshot.js';

/** So many names fit on any command line. */
const PATHS_PER_CALL = 100;

export interface Patch {
  text: string;
  /** Changed files that it does not show, as absolute paths. */
  missing: string[];
}

export interface PatchStyle {
  /** With the content of binary files, as `git apply` needs it. */
  binary: boolean;
}

async function diff(
  git: Git,
  trees: string[],
  { binary }: PatchStyle,
  prefix = '',
  paths: string[] = [],
): Promise<string> {
  const options = [
    '-p',
    '-M',
    '--no-ext-diff',
    '--no-textconv',
    `--src-prefix=a/${prefix}`,
    `--dst-prefix=b/${prefix}`,
  ];
  const command = ['-c', 'core.quotePath=false', '--literal-pathspecs', 'diff-tree', ...options];
  return decode(await git([...command, ...(binary ? ['--binary'] : []), ...trees, '--', ...paths]));
}

export async function patchBetween(commonDir: string, from: string, to: string, style: PatchStyle): Promise<Patch> {
  return { text: await diff((await Objects.of(commonDir)).git, [from, to], style), missing: [] };
}

/** Also those of binary files. */
export async function addedLines(objects: Objects, from: string, to: string): Promise<string> {
  const options = ['--patch', '--text', '--unified=0', '--no-textconv', '--no-ext-diff'];
  const lines = (await objects.git(['diff-tree', ...options, from, to])).split('\n');
  return decode(lines.flatMap((line) => (line.startsWith('+') ? line.slice(1) : [])).join('\n'));
}

/** Git that also sees the objects of these snapshots. */
async function gitOver(commonDir: string, folders: string[]): Promise<Git> {
  const alternates = folders.map((folder) => JSON.stringify(join(folder, 'objects')));
  return (await Objects.of(commonDir)).alone({ GIT_ALTERNATE_OBJECT_DIRECTORIES: alternates.join(delimiter) });
}

/** The change to `files`, given as absolute paths, from before the first of these snapshots to after the last. */
export async function patchAcross(folders: string[], files: string[], style: PatchStyle): Promise<Patch> {
  const snapshots = folders.flatMap((folder) => readSnapshot(folder) ?? []);
  const checkouts = snapshots.flatMap((snapshot) => snapshot.checkouts);
  const stamped = checkouts.flatMap(({ root, stamps }) => stamps.map(([path]) => join(root, decode(path))));
  const unknown = new Set([...stamped, ...snapshots.flatMap(({ unkept = [] }) => unkept)]);
  const firsts = snapshots[0]?.checkouts ?? [];
  const shown = new Set<string>();
  let text = '';
  for (const first of firsts) {
    const turns = checkouts.filter(({ root }) => root === first.root);
    const last = turns.at(-1) ?? first;
    if (!turns.some(({ after }) => after)) continue;
    const own = files.filter((file) => !unknown.has(file) && checkoutOf(firsts, file) === first);
    const git = await gitOver(first.commonDir, folders);
    for (let at = 0; at < own.length; at += PATHS_PER_CALL) {
      const paths = own.slice(at, at + PATHS_PER_CALL).map((file) => decode(gitPath(first.root, file)));
      text += await diff(git, [first.tree, last.after ?? last.tree], style, prefixOf(firsts, first), paths);
    }
    for (const file of own) shown.add(file);
  }
  return { text, missing: files.filter((file) => !shown.has(file)) };
}

/** What a snapshot holds beyond a commit. A submodule is compared with what its parent had of it then. */
export async function patchSince(commit: string | undefined, folder: string): Promise<Patch> {
  const checkouts = readSnapshot(folder)?.checkouts ?? [];
  let text = '';
  const bases = new Map<object, string>();
  for (const checkout of checkouts) {
    const objects = await Objects.of(checkout.commonDir);
    const parent = checkoutOf(checkouts, checkout.root);
    const link = parent && `${bases.get(parent)}:${decode(gitPath(parent.root, checkout.root))}`;
    const pinned = parent ? await (await Objects.of(parent.commonDir)).resolve(link as string) : commit;
    const from =
      (await objects.resolve(`${pinned ?? 'HEAD'}^{tree}`, objects.at(checkout))) ?? (await objects.emptyTree());
    bases.set(checkout, from);
    const git = await gitOver(checkout.commonDir, [folder]);
    text += await diff(git, [from, checkout.tree], { binary: false }, prefixOf(checkouts, checkout));
  }
  const files = checkouts.flatMap(({ root, stamps }) =>
    stamps.filter(([path]) => !path.endsWith('/')).map(([path]) => join(root, decode(path))),
  );
  return { text, missing: files };
}

function prefixOf([outermost]: { root: string }[], { root }: { root: string }): string {
  return outermost && outermost.root !== root ? `${decode(gitPath(outermost.root, root))}/` : '';
}
