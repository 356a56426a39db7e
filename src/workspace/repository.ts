import { realpathSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { fingerprint } from '../model/text.js';
import { bestEffort, readText } from '../os/files.js';

export interface Repository {
  root: string;
  gitDir: string;
  /** What all worktrees of the repository share. */
  commonDir: string;
}

/** Reads git's files, since starting git would add a fifth to the time of every command. */
export function findRepository(folder: string): Repository | undefined {
  const repository = bestEffort(() => repositoryAt(folder));
  return repository ?? (dirname(folder) === folder ? undefined : findRepository(dirname(folder)));
}

export function repositoryAt(root: string): Repository | undefined {
  const dotGit = join(root, '.git');
  const stats = statSync(dotGit, { throwIfNoEntry: false });
  if (!stats) return undefined;
  const gitDir = stats.isFile() ? resolve(root, (readText(dotGit) ?? '').replace(/^gitdir:/, '').trim()) : dotGit;
  if (!statSync(join(gitDir, 'HEAD'), { throwIfNoEntry: false })) return undefined;
  const common = stats.isFile() ? readText(join(gitDir, 'commondir'))?.trim() : undefined;
  return { root, gitDir, commonDir: realpathSync.native(resolve(gitDir, common ?? '.')) };
}

/** Names the project in which a command is typed: its repository with all worktrees, else its folder. */
export function projectOf(folder: string): string {
  return fingerprint(findRepository(folder)?.commonDir ?? realpathSync.native(folder));
}
