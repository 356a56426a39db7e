import { loadAdapter } from '../adapters/registry.js';
import { buildCommand } from '../engine/command.js';
import type { Access } from '../model/access.js';
import type { Request } from '../model/task.js';
import { attemptFile } from '../store/paths.js';
import type { Variables } from './variables.js';

interface Plan {
  agent: string;
  access: Access;
  command: string[];
  cwd: string;
  /** Names only. */
  env: string[];
}

export type DryRun = Plan | { tasks: Plan[] };

export async function dryRun(requests: Request[], variables: Variables): Promise<DryRun> {
  const plans = requests.map(async (request): Promise<Plan> => {
    const { resume, fork_session, session_id } = request.options;
    const id = resume ?? session_id;
    const session =
      id === undefined ? undefined : ({ id, mode: resume ? (fork_session ? 'fork' : 'resume') : 'new' } as const);
    const place = { session, scratch: attemptFile('TASK', 1, 'scratch'), promptFile: attemptFile('TASK', 1, 'prompt') };
    const { args, setNames } = buildCommand(await loadAdapter(request.cli), request, place, variables.values);
    const { agent, access, executable, cwd } = request;
    return { agent, access, command: [executable, ...args], cwd, env: setNames };
  });
  const tasks = await Promise.all(plans);
  const [only, second] = tasks;
  return only && !second ? only : { tasks };
}
