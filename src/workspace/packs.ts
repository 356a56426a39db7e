// Trees as git data, with no history.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { SubagentError } from '../model/error.js';
import { MAX_QUEUED_BYTES } from '../model/limits.js';
import { bestEffort, readText } from '../os/files.js';
import { decode, entriesIn } from './git.js';
import type { Objects } from './objects.js';

export function isObjectId(text: unknown): text is string {
  return typeof text === 'string' && /^([\da-f]{40}|[\da-f]{64})$/.test(text);
}

export async function treesOf(objects: Objects, commits: string[]): Promise<string[]> {
  return (await objects.git(['rev-parse', ...commits.map((commit) => `${commit}^{tree}`)])).trim().split('\n');
}

/** The user's ignore rules and then the repository's own, which win. */
export async function excludesOf(objects: Objects): Promise<string> {
  const usual = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git', 'ignore');
  const users = decode(await objects.git(['config', '--path', '--default', usual, 'core.excludesFile'])).trim();
  return [users, join(objects.commonDir, 'info', 'exclude')]
    .map((path) => bestEffort(() => readText(path)) ?? '')
    .join('\n');
}

/** Those of the ids that are trees here. */
export async function knownTrees(objects: Objects, ids: string[]): Promise<string[]> {
  const asked = ids
    .filter(isObjectId)
    .map((id) => `${id}\n`)
    .join('');
  return asked ? ((await objects.git(['cat-file', '--batch-check'], asked)).match(/^\w+(?= tree )/gm) ?? []) : [];
}

/** What one who has `haves` lacks of `wants`. */
export async function packOf(objects: Objects, wants: string[], haves: string[]): Promise<Buffer> {
  const lines = [...wants, ...haves.map((tree) => `^${tree}`)].map((line) => `${line}\n`).join('');
  const pack = await objects.git(['pack-objects', '--quiet', '--revs', '--stdout', '--delta-base-offset'], lines);
  if (pack.length > MAX_QUEUED_BYTES) throw new Error('the files are more than the 256 MB that may cross a queue');
  return Buffer.from(pack, 'latin1');
}

/** A worker's change is checked as a push would be, and is kept loose, lest each leave a pack in the user's repository. */
export async function takePack(objects: Objects, pack: Buffer, what: 'base' | 'change'): Promise<void> {
  await objects.git(
    what === 'base' ? ['index-pack', '--stdin'] : ['unpack-objects', '-q', '--strict'],
    pack.toString('latin1'),
  );
}

export async function checkQueuedSize(objects: Objects, commit: string): Promise<void> {
  const files = entriesIn(await objects.git(['ls-tree', '-r', '-l', '-z', commit])).map((entry) => ({
    entry,
    size: Number(/(\d+)\t/.exec(entry)?.[1] ?? 0),
  }));
  if (files.reduce((sum, { size }) => sum + size, 0) <= MAX_QUEUED_BYTES) return;
  const { entry } = files.reduce((a, b) => (b.size > a.size ? b : a));
  const detail = `The project's files are more than the 256 MB that may cross a queue; the largest is ${decode(entry.slice(entry.indexOf('\t') + 1))}`;
  throw new SubagentError('limit_exceeded', detail, 'Have git ignore what is not source, or leave --queue out');
}
