import { buildCommand } from '../engine/command.js';
import type { Access } from '../model/access.js';
import type { Request } from '../model/task.js';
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

export function dryRun(requests: Request[], variables: Variables): DryRun {
  const tasks = requests.map((request): Plan => {
    const { args, setNames } = buildCommand(request, undefined, variables.values);
    const { agent, access, executable, cwd } = request;
    return { agent, access, command: [executable, ...args], cwd, env: setNames };
  });
  const [only, second] = tasks;
  return only && !second ? only : { tasks };
}
