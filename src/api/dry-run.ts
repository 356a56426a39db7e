import { adapterOf } from '../adapters/registry.js';
import { buildCommand } from '../engine/command.js';
import { findSecrets, mask } from '../model/secrets.js';
import type { Request, Session } from '../model/task.js';
import { attemptFile } from '../store/paths.js';
import type { Chain } from './chain.js';
import type { Prepared } from './request.js';

interface Plan {
  agent: string;
  access: string;
  command: string[];
  cwd: string;
  /** Names only. */
  env: string[];
  fallback?: Plan[];
}

export type DryRun = Plan | { tasks: Plan[] };

export async function dryRun(chains: Chain[]): Promise<DryRun> {
  const tasks: Plan[] = [];
  for (const [first, ...rest] of chains) {
    tasks.push({
      ...(await planOf(first)),
      fallback: rest.length > 0 ? await Promise.all(rest.map(planOf)) : undefined,
    });
  }
  const [only, second] = tasks;
  return only && !second ? only : { tasks };
}

async function planOf({ request, env }: Prepared): Promise<Plan> {
  const place = {
    session: askedSession(request),
    scratch: attemptFile('TASK', 1, 'scratch'),
    promptFile: attemptFile('TASK', 1, 'prompt'),
  };
  const { command, setNames } = buildCommand(await adapterOf(request), request, place, env);
  const words = [...(request.custom?.args ?? []), ...(request.leading_args ?? [])];
  const filledIn =
    words
      .join()
      .match(/(?<=\$\{)\w+(?=\})/g)
      ?.flatMap((name) => process.env[name] ?? []) ?? [];
  const secrets = [...filledIn, ...[process.env, env].flatMap(findSecrets)];
  const access = request.custom && request.access !== 'full' ? 'unenforced' : request.access;
  return {
    agent: request.agent,
    access,
    command: command.map((word) => mask(word, secrets)),
    cwd: request.cwd,
    env: setNames,
  };
}

function askedSession({ options: { resume, fork_session, session_id } }: Request): Session | undefined {
  if (resume) return { id: resume, mode: fork_session ? 'fork' : 'resume' };
  return session_id ? { id: session_id, mode: 'new' } : undefined;
}
