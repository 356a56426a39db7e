// A private home. Its agent may have put anything there, so no link in it is followed on the way to our own.
import { lstatSync, readFileSync, realpathSync, renameSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseObject } from '../adapters/json.js';
import type { LoginFile } from '../adapters/logins.js';
import { bestEffort, draftOf, makeFolder, removeTree, unlessMissing, writeAtomic } from '../os/files.js';
import { readRecord, serialize } from '../store/format.js';
import { identityIn } from '../workspace/git.js';

/** Beside the home, where a container cannot reach it. */
function recordOf(home: string): string {
  return `${home}.json`;
}

function plainFolder(home: string, folder: string): void {
  if (folder !== home) plainFolder(home, dirname(folder));
  if (lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) return;
  removeTree(folder);
  makeFolder(folder);
}

/** Gives the home the git identity of `cwd`, and links to exactly those of `files` that exist. Returns those. */
export async function furnishHome(home: string, files: LoginFile[], cwd: string): Promise<LoginFile[]> {
  settleHome(home);
  const links = files.flatMap((file) => unlessMissing(() => ({ ...file, source: realpathSync(file.source) })) ?? []);
  plainFolder(home, home);
  writeAtomic(recordOf(home), serialize({ links }));
  for (const { name, source } of links) {
    plainFolder(home, dirname(join(home, name)));
    removeTree(join(home, name));
    symlinkSync(source, join(home, name));
  }
  const lines = (await identityIn(cwd)).map(([key, value]) => `\t${key} = "${value.replace(/["\\]/g, '\\$&')}"\n`);
  removeTree(join(home, '.gitconfig'));
  writeAtomic(join(home, '.gitconfig'), `[user]\n${lines.join('')}`);
  return links;
}

function linksOf(home: string): LoginFile[] {
  return bestEffort(() => readRecord<{ links: LoginFile[] }>(recordOf(home), '', ({ links }) => !!links))?.links ?? [];
}

/**
 * A CLI that saves by a rename has put a file in the place of a link. A renewed token then goes to the user's own
 * file, as the old one may no longer work. Says whether it did.
 */
function returnToken(home: string, { name, source, isRenewed }: LoginFile): boolean {
  const path = join(home, name);
  plainFolder(home, dirname(path));
  const [own, users] = [lstatSync(path, { throwIfNoEntry: false }), statSync(source, { throwIfNoEntry: false })];
  if (!isRenewed || !own?.isFile() || !users || own.mtimeMs < users.mtimeMs) return false;
  const text = readFileSync(path, 'utf8');
  if (Object.keys(parseObject(text)).length === 0) return false;
  // In place, since other tasks' containers have this very file mounted.
  writeFileSync(source, text, { flush: true });
  return true;
}

/** Not for a container that runs, whose agent could swap a folder under our hands. */
export function relayTokens(home: string): void {
  for (const link of linksOf(home).filter((one) => returnToken(home, one))) {
    const draft = draftOf(join(home, link.name));
    symlinkSync(link.source, draft);
    renameSync(draft, join(home, link.name));
  }
}

/** Takes the links out again, and any copy that stands in their place. */
export function settleHome(home: string): void {
  for (const link of linksOf(home)) {
    returnToken(home, link);
    removeTree(join(home, link.name));
  }
  removeTree(recordOf(home));
}
