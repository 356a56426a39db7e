import { join } from 'node:path';
import { fingerprint } from '../model/text.js';
import { bestEffort, fileStamp, makeFolder, writeAtomic } from '../os/files.js';
import { readRecord, serialize } from './format.js';
import { homePath } from './paths.js';

/** Some CLIs take seconds to tell their version, so it is kept until the executable changes. */
export async function cachedVersion(
  command: string[],
  ask: () => Promise<string | undefined>,
): Promise<string | undefined> {
  const path = join(homePath('cache'), `version-${fingerprint(command.join('\0'))}`);
  const stamp = fileStamp(command[0] ?? '');
  const cached = bestEffort(() =>
    readRecord<{ stamp?: string; version?: string }>(path, '', (record) => record.stamp === stamp),
  );
  if (cached) return cached.version;
  const version = await ask();
  bestEffort(() => {
    makeFolder(homePath('cache'));
    if (version) writeAtomic(path, serialize({ stamp, version }));
  });
  return version;
}
