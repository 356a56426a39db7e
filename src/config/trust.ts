import { createHash } from 'node:crypto';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { SubagentError } from '../model/error.js';
import { bestEffort, fileStamp, listFolder, makeFolder, removeFile, writeAtomic } from '../os/files.js';
import { readRecord, serialize } from '../store/format.js';
import { homePath } from '../store/paths.js';
import { projectOf } from '../workspace/repository.js';
import { isCacheFrozen, loadParsed } from './cache.js';
import { personaFiles, projectConfigFolder, vetoMark } from './folders.js';

/** By path from the project's root. The stamp only spares hashing a file that has not been touched. */
export type TrustedFiles = Record<string, { stamp?: string; sha256?: string }>;

/** A project's config that is not trusted, and what it would decide. */
export interface Untrusted {
  folder: string;
  agents: string[];
  hasDefault: boolean;
  warning: string;
  hasLapsedVeto?: boolean;
  /** The refusal, where the veto has lapsed because the file is gone. */
  deletion?: SubagentError;
}

export async function standingOf(root: string): Promise<{ isTrusted?: boolean; untrusted?: Untrusted }> {
  const [folder, last] = [projectConfigFolder(root), lastTrusted(root)];
  const file = join(folder, 'config.yaml');
  if (last && isUnchanged(root, last.files)) {
    // A checkout may have brought it here, with no `trust`. No worker starts before this.
    if (last.has_veto && !isCacheFrozen()) bestEffort(() => markVeto(root, true));
    return { isTrusted: true };
  }
  if (hasLostVeto(root)) {
    const warning = `${file} had a \`before\` hook, and is gone: deleted, or not on this branch`;
    const action = 'Bring it back, or ask the user to allow runs without it: subagent-cli trust';
    const deletion = new SubagentError('untrusted_config', warning, action);
    return { untrusted: { folder, agents: [], hasDefault: false, warning, hasLapsedVeto: true, deletion } };
  }
  // A misnamed config must not be passed over without a word.
  const hasConfig = bestEffort(() => listFolder(folder))?.some((name) => /^config\./i.test(name)) ?? true;
  if (!hasConfig && personaFiles(folder).length === 0) return {};
  const claims = await loadParsed('parseClaims', file, root).catch(() => undefined);
  const { agents = [], hasDefault = false, hasVeto } = claims ?? {};
  const hasLapsedVeto = last && existsSync(file) && (hasVeto || last.has_veto);
  const warning = `${folder} is not trusted, and was ignored`;
  return { untrusted: { folder, agents, hasDefault, warning, hasLapsedVeto } };
}

function trustFile(root: string): string {
  return join(homePath('trust'), projectOf(root));
}

export function configFiles(root: string): string[] {
  const folder = projectConfigFolder(root);
  return [join(folder, 'config.yaml'), ...personaFiles(folder).map(([, path]) => path)];
}

/** A file that is missing is recorded too, so that it cannot appear unseen. */
export function describeFiles(root: string, paths: string[]): TrustedFiles {
  return Object.fromEntries(
    paths.map((path) => [relative(root, path), { stamp: stampOf(path), sha256: digestOf(path) }]),
  );
}

export function saveTrust(root: string, files: TrustedFiles, has_veto: boolean): void {
  makeFolder(homePath('trust'));
  writeAtomic(trustFile(root), serialize({ files, has_veto }));
  markVeto(root, has_veto);
}

export function markVeto(root: string, holds: boolean): void {
  if (!holds) removeFile(vetoMark(root));
  else if (!existsSync(vetoMark(root))) writeAtomic(vetoMark(root), '');
}

/** Only where the config has been: another worktree may never have had it. */
export function hasLostVeto(root: string): boolean {
  const isGone = existsSync(vetoMark(root)) && !existsSync(join(projectConfigFolder(root), 'config.yaml'));
  return isGone && lastTrusted(root)?.has_veto === true;
}

/** Trust is in the content, so it holds in the repository's other worktrees while they have the same. */
function isUnchanged(root: string, files: TrustedFiles): boolean {
  if (!configFiles(root).every((path) => Object.hasOwn(files, relative(root, path)))) return false;
  return Object.entries(files).every(
    ([name, { stamp, sha256 }]) => stampOf(join(root, name)) === stamp || digestOf(join(root, name)) === sha256,
  );
}

/** The version that a person has allowed last. */
function lastTrusted(root: string): { files: TrustedFiles; has_veto?: boolean } | undefined {
  return bestEffort(() => readRecord(trustFile(root), '', ({ files }: { files: TrustedFiles }) => !!files));
}

function stampOf(path: string): string | undefined {
  return bestEffort(() => fileStamp(path));
}

function digestOf(path: string): string | undefined {
  return bestEffort(() =>
    statSync(path).isFile() ? createHash('sha256').update(readFileSync(path)).digest('hex') : undefined,
  );
}
