// A skill's folder has a record of what we wrote there, so that nothing else is ever overwritten or removed.
import { createHash } from 'node:crypto';
import { lstatSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { SubagentError } from '../model/error.js';
import { isWithin } from '../model/path.js';
import { bestEffort, makeFolder, removeFile, unlessMissing, writeAtomic } from '../os/files.js';
import { readRecord, serialize } from '../store/format.js';

const RECORD = '.installed.json';
const [SHARED_FILE, SHARED_FOLDER] = [0o666, 0o777];

/** By path: the digests that count as ours. Two, while a file is being replaced. */
type Digests = Record<string, string[]>;

/** Git may have changed the line ends of a skill that is committed with its project. */
function digestOf(text: string): string {
  return createHash('sha256').update(text.replaceAll('\r\n', '\n')).digest('hex');
}

/** `undefined` where nothing is there. A link, or a file behind one that leaves the folder, is never ours. */
function digestOnDisk(folder: string, name: string): string | undefined {
  const path = join(folder, name);
  const parent = unlessMissing(() => realpathSync(dirname(path)));
  if (parent && !isWithin(realpathSync(folder), parent)) return 'elsewhere';
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats && (stats.isFile() ? digestOf(readFileSync(path, 'utf8')) : 'no file');
}

/** Makes the folder hold these files, or refuses and changes nothing. Says whether anything was written. */
export function placeSkill(folder: string, files: Record<string, string>): boolean {
  const recordPath = join(folder, RECORD);
  const isWhole = (record: { files: Digests }): boolean => Object.values(record.files).every(Array.isArray);
  const record = bestEffort(() => readRecord(recordPath, '', isWhole));
  const recorded: Digests = record?.files ?? {};
  const wanted: Digests = Object.fromEntries(Object.entries(files).map(([name, text]) => [name, [digestOf(text)]]));
  const found = new Map(Object.keys({ ...wanted, ...recorded }).map((name) => [name, digestOnDisk(folder, name)]));
  const isIn = (digests: Digests, name: string): boolean =>
    /^[\da-f]+$/.test(found.get(name) ?? '') && digests[name]?.includes(found.get(name) as string) === true;

  const due = Object.keys(files).filter((name) => !isIn(wanted, name));
  const foreign = due.filter((name) => found.get(name) !== undefined && !isIn(recorded, name));
  if (!record && digestOnDisk(folder, RECORD)) foreign.push(RECORD);
  if (foreign.length > 0) {
    const detail = `In ${folder}, ${foreign.join(', ')} did not come from \`install\`, or has been edited since`;
    throw new SubagentError('invalid_usage', detail, 'Move that away, or the whole folder, and install again');
  }
  const outdated = Object.keys(recorded).filter((name) => !Object.hasOwn(files, name) && isIn(recorded, name));
  if (due.length + outdated.length === 0 && JSON.stringify(recorded) === JSON.stringify(wanted)) return false;

  const write = (path: string, text: string): void => {
    makeFolder(dirname(path), SHARED_FOLDER);
    writeAtomic(path, text, { mode: SHARED_FILE });
  };
  const either = [...found.keys()].map((name) => [name, [...(recorded[name] ?? []), ...(wanted[name] ?? [])]]);
  write(recordPath, serialize({ files: Object.fromEntries(either) }));
  for (const name of due) write(join(folder, name), files[name] as string);
  for (const name of outdated) removeFile(join(folder, name));
  write(recordPath, serialize({ files: wanted }));
  return true;
}
