import { setTimeout as sleep } from 'node:timers/promises';
import { without } from '../model/merge.js';
import { type Identity, SUPERVISE } from '../model/process.js';
import { startDetached } from '../os/detach.js';
import { ownCommand } from '../os/own-command.js';
import { MARKER_VARIABLE } from '../os/process-table.js';
import { checkOwner, type Owner, recordOwner, supervisorLog, type Tenure } from '../store/owners.js';
import { stateHome } from '../store/paths.js';
import { carry, type GivenEnv } from './given-env.js';

type Role = Exclude<Owner['role'], 'caller'>;

/** Starts a supervisor and makes it the owner. If we die before that is recorded, it leaves without acting. */
export async function handOver(tenure: Tenure, role: Role, givenEnv: GivenEnv = {}): Promise<Identity> {
  const command = [...ownCommand(), SUPERVISE, tenure.group, String(tenure.epoch)];
  // A worker that merely waits for somebody's task must not take it along when it is cancelled.
  const inherited = role === 'recovery' ? without(process.env, [MARKER_VARIABLE]) : process.env;
  const env = { ...inherited, ...carry(givenEnv), SUBAGENT_HOME: stateHome() };
  const identity = await startDetached(command, env, supervisorLog(tenure));
  recordOwner(tenure, { role, identity });
  return identity;
}

/** The supervisor's side: its role, or `undefined` if the caller gave up. */
export async function acceptHandOver(tenure: Tenure): Promise<Role | undefined> {
  for (;;) {
    const { owner, liveness } = checkOwner(tenure);
    if (!owner || liveness === 'dead') return undefined;
    if (owner.role !== 'caller') {
      recordOwner(tenure, { ...owner, ready: true });
      return owner.role;
    }
    await sleep(5);
  }
}
