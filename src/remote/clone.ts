// One bare clone for each remote. It has no `origin`, so a worker's own `git push` leads nowhere.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { messageOf, SubagentError } from '../model/error.js';
import type { Remote } from '../model/remote.js';
import { findSecrets, mask } from '../model/secrets.js';
import { makeFolder, removeTree } from '../os/files.js';
import { withClaim } from '../store/locks.js';
import { cloneFolder } from '../store/paths.js';
import { createBare } from '../workspace/git.js';
import { Objects } from '../workspace/objects.js';
import { talkTo } from './git.js';

const FETCH = ['fetch', '--quiet', '--no-tags', '--no-recurse-submodules', '--no-write-fetch-head'];
const TIP = 'refs/remotes/origin/HEAD';

/** Brings the clone up to date, and returns the commit of the remote's default branch. */
export function fetchTip(remote: Remote): Promise<string> {
  const gitDir = cloneFolder(remote.id);
  return withClaim('remote', remote.id, async () => {
    // Its refs prove nothing here: git may keep them in a table, and the clone holds the work of other tasks.
    const isNew = !existsSync(gitDir);
    makeFolder(dirname(gitDir));
    try {
      // Whoever began it may have been killed.
      if (![TIP, 'packed-refs'].some((name) => existsSync(join(gitDir, name)))) await createBare(gitDir);
      await talkTo(remote, gitDir, FETCH, [`+HEAD:${TIP}`]);
      return (await (await Objects.of(gitDir)).resolve(TIP)) as string;
    } catch (error) {
      if (isNew) removeTree(dirname(gitDir));
      const said = mask(messageOf(error), findSecrets(process.env));
      const action = /find remote ref HEAD/.test(said)
        ? 'Push a first commit to its default branch'
        : 'Check its name and the network, and log in with `gh auth login`, a credential helper or an SSH agent';
      throw new SubagentError('invalid_usage', `${remote.url} cannot be fetched: ${said}`, action);
    }
  });
}

/** The commit that the branch has there now, if it exists. */
export async function fetchBranch(remote: Remote, branch: string): Promise<string | undefined> {
  const [gitDir, ref] = [cloneFolder(remote.id), `refs/heads/${branch}`];
  const listed = await talkTo(remote, gitDir, ['ls-remote'], [ref]);
  const tip = listed
    .split('\n')
    .find((line) => line.endsWith(`\t${ref}`))
    ?.split('\t')[0];
  if (tip) await talkTo(remote, gitDir, FETCH, [ref]);
  return tip;
}

/** Never by force: git refuses unless the commit builds on what is there. */
export async function push(remote: Remote, commit: string, branch: string): Promise<void> {
  const args = ['push', '--quiet', '--no-follow-tags', '--no-recurse-submodules', '--no-signed'];
  await talkTo(remote, cloneFolder(remote.id), args, [`${commit}:refs/heads/${branch}`]);
}
