import { writeSync } from 'node:fs';
import { unpack } from '../engine/given-env.js';
import { supervise } from '../engine/supervisor.js';
import { Notifier } from '../hooks/notifier.js';
import { bestEffort } from '../os/files.js';
import { stateHome } from '../store/paths.js';
import { saveCodeCache } from './code-cache.js';

/** Killing a supervisor politely cancels its work. Its stderr is a log in its group's folder. */
export async function runSupervisor([group = '', epoch]: string[]): Promise<number> {
  // It starts in the caller's folder, where a NODE_OPTIONS may point, but must not pin that.
  process.chdir(stateHome());
  const cancellation = new AbortController();
  for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => cancellation.abort());
  process.on('SIGHUP', () => {});
  const report = (error: unknown): void => {
    bestEffort(() => writeSync(2, `${error instanceof Error ? error.stack : error}\n`));
  };
  await supervise({ group, epoch: Number(epoch) }, unpack(), {
    signal: cancellation.signal,
    report,
    newWatcher: (givenEnv) => new Notifier(givenEnv, report),
  });
  saveCodeCache();
  return 0;
}
