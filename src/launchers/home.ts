// A private home. Its agent may have put anything there, so no link in it is followed on the way to our own.
import { lstatSync, readFileSync, realpathSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { LoginFile } from '../adapters/logins.js';
import { bestEffort, makeFolder, removeTree, unlessMissing, writeAtomic } from '../os/files.js';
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

/**
 * Takes the links out again. A CLI that saves by a rename has put a file in the place of one: a renewed token then goes
 * to the user's own file, as the old one may no longer work.
 */
export function settleHome(home: string): void {
  const record = bestEffort(() => readRecord<{ links: LoginFile[] }>(recordOf(home), '', ({ links }) => !!links));
  for (const { name, source, isRenewed } of record?.links ?? []) {
    const path = join(home, name);
    plainFolder(home, dirname(path));
    const [own, users] = [lstatSync(path, { throwIfNoEntry: false }), statSync(source, { throwIfNoEntry: false })];
    const text =
      isRenewed &&
      own?.isFile() &&
      users &&
      own.mtimeMs >= users.mtimeMs &&
      bestEffort(() => readFileSync(path, 'utf8'));
    if (text && bestEffort(() => Object.keys(JSON.parse(text)).length)) writeAtomic(source, text, { flush: true });
    removeTree(path);
  }
  removeTree(recordOf(home));
}
