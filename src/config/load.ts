import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { SubagentError } from '../model/error.js';
import type { Request } from '../model/request.js';
import { bestEffort, listFolder } from '../os/files.js';
import { homePath, stateHome } from '../store/paths.js';
import { findRepository } from '../workspace/repository.js';
import { loadParsed } from './cache.js';
import { projectConfigFolder, vetoMark } from './folders.js';
import type { Config } from './schema.js';
import type { Untrusted } from './trust.js';

const DEFAULT_MAX_PARALLEL = 8;

/** A folder with a `config.yaml` and personas. */
export interface Source {
  folder: string;
  /** Where its relative paths start. */
  base: string;
  file: string;
  config: Config;
}

export interface Setup {
  /** The user's, then the project's if it is trusted. A later one wins. */
  sources: Source[];
  untrusted?: Untrusted;
}

export async function loadSource(folder: string, base: string): Promise<Source> {
  const file = join(folder, 'config.yaml');
  const config = await loadParsed('parseConfig', file, base);
  if (!config) refuseMisnamed(folder, file);
  return { folder, base, file, config: config ?? { agents: {}, lines: {} } };
}

/** Its limits and vetoes would be passed over without a word. Notepad adds the `.txt`, and Explorer hides it. */
function refuseMisnamed(folder: string, file: string): void {
  const isMisnamed = (name: string): boolean => name !== 'config.yaml' && /^config\.ya?ml(\.txt)?$/i.test(name);
  const name = bestEffort(() => listFolder(folder))?.find(isMisnamed);
  if (name)
    throw new SubagentError(
      'invalid_config',
      `${join(folder, name)} is not read under that name`,
      `Rename it to ${file}`,
    );
}

/** `root` is the project's: its checkout, else the folder where the command is typed. */
export async function loadSetup(root: string): Promise<Setup> {
  const user = await loadSource(stateHome(), stateHome());
  const folder = projectConfigFolder(root);
  if (folder === stateHome() || !(existsSync(folder) || existsSync(vetoMark(root)))) return { sources: [user] };
  const { isTrusted, untrusted } = await (await import('./trust.js')).standingOf(root);
  return { sources: isTrusted ? [user, await loadSource(folder, root)] : [user], untrusted };
}

export function hasVeto({ hooks = [] }: Config): boolean {
  return hooks.some(({ on }) => on?.includes('before'));
}

/** The root of the repository that `cwd` is in, if that is not the one at `root`. Its own hooks and setup hold there. */
export function otherRootOf({ cwd, root, remote }: Pick<Request, 'cwd' | 'root' | 'remote'>): string | undefined {
  const there = remote || cwd === root ? undefined : findRepository(cwd);
  return there && there.commonDir !== findRepository(root)?.commonDir ? there.root : undefined;
}

export async function loadMaxParallel(): Promise<number> {
  return (await loadParsed('parseConfig', homePath('config.yaml'), stateHome()))?.max_parallel ?? DEFAULT_MAX_PARALLEL;
}

export function maxParallelOf({ sources: [user] }: Setup): number {
  return user?.config.max_parallel ?? DEFAULT_MAX_PARALLEL;
}

/** What is configured, and has no effect. */
export function warningsOf({ untrusted }: Setup): string[] {
  return untrusted ? [`${untrusted.warning}; see \`subagent-cli trust\``] : [];
}

/** The same for a job, which may work in other repositories too. */
export async function warningsFor(setup: Setup, drafts: { chain: Request[] }[]): Promise<string[]> {
  const byFolder = new Map(drafts.flatMap(({ chain }) => chain.slice(0, 1)).map((first) => [first.cwd, first]));
  const others = [...new Set(byFolder.values().map(otherRootOf))].filter((root) => root !== undefined);
  return [setup, ...(await Promise.all(others.map(loadSetup)))].flatMap(warningsOf);
}

export function refuseUntrusted(folder: string, what: string): never {
  const detail = `${what} comes from ${folder}, which is not trusted, or has changed since it was`;
  throw new SubagentError('untrusted_config', detail, 'Ask the user to look at it and run: subagent-cli trust');
}
