// An agent may write its key into a file, and no value of this machine's may go to the submitter.
import { mask } from '../model/secrets.js';
import type { Task } from '../model/task.js';
import { maskerFor } from '../store/signatures.js';
import { decode, encode, listOf } from '../workspace/git.js';
import { type Objects, withIndex } from '../workspace/objects.js';
import { addedLines } from '../workspace/patch.js';

/** The tree `to` with this machine's credentials masked, and the files that had one. */
export async function redact(
  objects: Objects,
  task: Task,
  [from, to]: [string, string],
): Promise<{ tree: string; files: string[] }> {
  const masker = maskerFor(task);
  const added = masker.hasSecrets ? await addedLines(objects, from, to) : '';
  const secrets: string[] = [];
  for (const secret of masker.foundIn(added).map(encode))
    if (!(await isIn(objects, from, secret))) secrets.push(secret);
  if (secrets.length === 0) return { tree: to, files: [] };
  const [entries, files]: [string[], string[]] = [[], []];
  for (const { path, to: mode } of await objects.differences(from, to)) {
    const listed = mode && (await objects.git(['cat-file', '--batch', '-z'], listOf([`${to}:${path}`])));
    const content = listed ? listed.slice(listed.indexOf('\n') + 1, -1) : '';
    const masked = mask(content, secrets);
    if (masked === content) continue;
    const blob = await objects.git(['hash-object', '-w', '--no-filters', '--stdin'], masked);
    entries.push(`${mode} ${blob.trim()}\t${path}`);
    files.push(decode(path));
  }
  return withIndex(async (index) => {
    const git = objects.alone({ GIT_INDEX_FILE: index });
    await git(['read-tree', to]);
    await git(['update-index', '-z', '--index-info'], listOf(entries));
    return { tree: (await git(['write-tree'])).trim(), files };
  });
}

/** One that came with the project's files is no secret of this machine's. Git looks for one line at a time. */
function isIn({ git }: Objects, tree: string, secret: string): Promise<boolean> {
  const longest = secret.split('\n').reduce((a, b) => (b.length > a.length ? b : a));
  return git(['grep', '--quiet', '-F', '-f', '-', tree], longest).then(
    () => true,
    () => false,
  );
}
