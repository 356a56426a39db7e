// A worker supervises its tasks itself: a process for each would be a third of what an attempt costs.
import type { GivenEnv } from '../engine/given-env.js';
import { supervise } from '../engine/supervisor.js';
import { Notifier } from '../hooks/notifier.js';
import type { Identity } from '../model/process.js';
import { runAfterwards } from '../os/afterwards.js';
import { identify } from '../os/identity.js';
import { ownCommand } from '../os/own-command.js';
import { recordOwner, releaseOwnership, type Tenure } from '../store/owners.js';
import { borrowedFolder, stateHome } from '../store/paths.js';

export async function superviseHere(tenure: Tenure, _: string, givenEnv: GivenEnv = {}): Promise<Identity> {
  const identity = identify(process.pid);
  recordOwner(tenure, { role: 'supervisor', identity });
  // A task that it leaves unfinished is recovered by whoever waits for it, which tells the cause.
  const report = (): void => {};
  const host = { signal: new AbortController().signal, report, newWatcher: () => new Notifier(givenEnv, report) };
  void supervise(tenure, givenEnv, host)
    .catch(report)
    .finally(() => releaseOwnership(tenure));
  return identity;
}

/** A `wait` gives each task of a dead worker a new supervisor, which cancels it, as its attendant is gone. */
export function stopAgentsAfterwards(): void {
  runAfterwards([...ownCommand(), 'wait', '--timeout=0'], borrowedFolder(), {
    ...process.env,
    SUBAGENT_HOME: stateHome(),
  });
}
