// A worker's copy of a submitter's project: a bare repository that has trees and no history.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bestEffort, makeFolder, readText, writeAtomic } from '../os/files.js';
import type { Job } from '../queue/protocol.js';
import { withClaim } from '../store/locks.js';
import { borrowedFolder } from '../store/paths.js';
import { createBare } from '../workspace/git.js';
import { Objects } from '../workspace/objects.js';
import { knownTrees, takePack } from '../workspace/packs.js';

const MAX_HAVES = 8;
const SHA256_CHARS = 64;

/** Gets a pack of what one lacks who has those trees. */
type Fetch = (haves: string[]) => Promise<Buffer>;

/** Returns the repository once it has the job's trees. Jobs that lack the same wait for one transfer. */
export async function depotFor(
  { project, trees: { start, work } }: Job,
  fetch: Fetch,
  signal: AbortSignal,
): Promise<Objects> {
  const gitDir = join(borrowedFolder(project), 'git');
  // Written last, so it also says that the repository is whole.
  const attributes = join(gitDir, 'info', 'attributes');
  const whole = async (): Promise<Objects | undefined> => {
    const objects = existsSync(attributes) ? await Objects.of(gitDir) : undefined;
    return objects && (await knownTrees(objects, [start, work])).length === 2 ? objects : undefined;
  };
  const fill = async (): Promise<Objects> => {
    if (!existsSync(attributes)) {
      makeFolder(join(gitDir, 'info'));
      await createBare(gitDir, start.length === SHA256_CHARS ? 'sha256' : 'sha1');
      await (await Objects.of(gitDir)).git(['config', 'core.excludesFile', join(gitDir, 'info', 'exclude')]);
      // Git LFS would keep a new file's content here, and send back only its pointer.
      writeFileSync(attributes, '* -filter\n');
    }
    const objects = await Objects.of(gitDir);
    const listed = await objects.git([
      'for-each-ref',
      '--sort=-committerdate',
      `--count=${MAX_HAVES}`,
      '--format=%(tree)',
      'refs/bases',
    ]);
    await takePack(objects, await fetch(listed.match(/\w+/g) ?? []), 'base');
    await objects.git(['update-ref', `refs/bases/${start}`, await objects.commit(start, [], 'The base')]);
    return objects;
  };
  return (await whole()) ?? withClaim('remote', gitDir, async () => (await whole()) ?? fill(), signal);
}

/** These rules stand in for this machine's own. */
export function ignoreAsSubmitter({ commonDir }: Objects, { excludes }: Job): void {
  const path = join(commonDir, 'info', 'exclude');
  if (bestEffort(() => readText(path)) !== excludes) writeAtomic(path, excludes);
}
