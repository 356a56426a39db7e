import { setTimeout as sleep } from 'node:timers/promises';
import { type Identity, SUPERVISE } from '../model/process.js';
import { startDetached } from '../os/detach.js';
import { checkOwner, type Owner, recordOwner, supervisorLog, type Tenure } from '../store/owners.js';
import { stateHome } from '../store/paths.js';
import { carry, type GivenEnv } from './given-env.js';

type Role = Exclude<Owner['role'], 'caller'>;

/** Starts a supervisor and makes it the owner. If we die before that is recorded, it leaves without acting. */
export async function handOver(tenure: Tenure, role: Role, givenEnv: GivenEnv = {}): Promise<Identity> {
  const command = [process.execPath, import.meta.filename, SUPERVISE, tenure.group, String(tenure.epoch)];
  const env = { ...process.env, ...carry(givenEnv), SUBAGENT_HOME: stateHome() };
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
