import { existsSync } from 'node:fs';
import { loadSetup } from '../config/load.js';
import { envKeyOf, type GivenEnv } from '../engine/given-env.js';
import type { Resumption } from '../engine/resume.js';
import { resumedAgent } from '../model/after-attempt.js';
import { SubagentError } from '../model/error.js';
import { CLI_BOUND_KEYS, without } from '../model/merge.js';
import type { AgentOptions } from '../model/options.js';
import type { Request } from '../model/request.js';
import { isFinished, type Task } from '../model/task.js';
import { isMessage, type Member } from '../model/team.js';
import { bestEffort } from '../os/files.js';
import { requireGroup } from '../store/groups.js';
import { readTask } from '../store/tasks.js';
import { checkFolderOf, envOf, renew } from './chain.js';
import { resumeCommand } from './next-step.js';
import type { Prepared } from './request.js';
import { renewReviewer } from './reviewer.js';

/** `agents` are all whose variables the task needs. */
type Renewed = { chain: Prepared[]; reviewer?: Prepared; roster?: Member[]; agents: (Prepared | undefined)[] };

/**
 * The chosen tasks of one group, made ready to run with this caller's environment. The new supervisor also needs the
 * variables of the group's other unfinished tasks; those for which they cannot be had will be held.
 */
export async function renewGroup(
  group: string,
  chosen: Task[],
  changes: AgentOptions,
  typedEnv: string[] = [],
): Promise<Pick<Resumption, 'tasks' | 'givenEnv'>> {
  const keys = new Set(chosen.map(({ key }) => key));
  const others = requireGroup(group).tasks.flatMap((key) =>
    keys.has(key) ? [] : (bestEffort(() => readTask(key)) ?? []),
  );
  const owners = ownersOf(chosen);
  const known = new Map<string, Promise<Renewed>>();
  const renewOnce = (task: Task, own: AgentOptions): Promise<Renewed> => {
    // A variable that some tasks were given does not go to the others, nor to one that had another value.
    const isFor = (name: string): boolean => owners.get(name)?.has(task.request.env_id) ?? keys.has(task.key);
    const env = typedEnv.filter((text) => isFor(text.split('=')[0] ?? ''));
    const identity = JSON.stringify([task.chain, task.request, task.reviewer, task.team, resumedAgent(task), own, env]);
    return known.getOrInsertComputed(identity, () => renewTask(task, own, env));
  };
  const givenEnv: GivenEnv = {};
  for (const task of others.filter(({ state }) => !isFinished(state))) {
    const renewed = await renewOnce(task, {}).catch(() => undefined);
    const isAsBefore = JSON.stringify(renewed?.chain[0]?.request.env) === JSON.stringify(task.request.env);
    if (renewed && isAsBefore) Object.assign(givenEnv, envOf(renewed.agents));
  }
  const sharers = new Map(others.filter(goesOnByItself).map((task) => [envKeyOf(task.request), task]));
  const tasks: Resumption['tasks'] = new Map();
  for (const task of chosen) {
    const { chain, reviewer, roster, agents } = await renewOnce(task, changes);
    checkShared(task, (chain[0] as Prepared).request, sharers.get(envKeyOf(task.request)));
    Object.assign(givenEnv, envOf(agents));
    tasks.set(task.key, {
      chain: chain.map(({ request }) => request),
      reviewer: reviewer?.request,
      roster,
      attempts: task.attempts.length,
    });
  }
  return { tasks, givenEnv };
}

function goesOnByItself({ state }: Task): boolean {
  if (state.phase !== 'held') return !isFinished(state);
  return state.held_for === 'limit_reset' || state.held_for === 'approval' || state.behind !== undefined;
}

/** Tasks that were given the same variables get the same values, so one cannot change them for the others. */
function checkShared({ name, key, group }: Task, renewed: Request, sharer: Task | undefined): void {
  if (!sharer || JSON.stringify(renewed.env) === JSON.stringify(sharer.request.env)) return;
  const detail = `Task ${name ?? key} shares its --env with unfinished tasks, which would get the new values too`;
  throw new SubagentError('invalid_usage', detail, `Give the earlier values, or first: subagent-cli wait ${group}`);
}

/** For each variable, the `env_id` of the tasks that had it. */
function ownersOf(tasks: Task[]): Map<string, Set<number | undefined>> {
  const owners = new Map<string, Set<number | undefined>>();
  const checks = new Map<string, string>();
  for (const { request } of tasks) {
    for (const { name, check } of request.env) {
      const ids = owners.getOrInsert(name, new Set());
      if (ids.size > 0 && !ids.has(request.env_id) && checks.get(name) !== check) {
        const detail = `These tasks had different values for ${name}, and values are never stored`;
        throw new SubagentError(
          'invalid_usage',
          detail,
          `Resume them one by one: ${tasks
            .slice(0, 5)
            .map((task) => resumeCommand(task, task.name ?? task.key))
            .join('; ')}`,
        );
      }
      ids.add(request.env_id);
      checks.set(name, check);
    }
  }
  return owners;
}

/** Its agent may have moved or removed some of its `--files`. */
function withFilesLeft({ attempts }: Task, request: Request): Request {
  const files = attempts.length > 0 ? request.options.files?.filter(existsSync) : request.options.files;
  return { ...request, options: { ...request.options, files: files?.length ? files : undefined } };
}

async function renewTask(task: Task, changes: AgentOptions, typedEnv: string[]): Promise<Renewed> {
  checkFolderOf(task);
  const setup = await loadSetup(task.request.root);
  const teams = task.team && (await import('./team/roster.js'));
  const changesFor = (request: Request): AgentOptions => {
    if (teams && isMessage(task)) return teams.changesFor(request, changes);
    return request.agent === resumedAgent(task) ? changes : without(changes, CLI_BOUND_KEYS);
  };
  const chain = await Promise.all(
    (task.chain ?? [task.request]).map((before) =>
      renew(setup, withFilesLeft(task, before), changesFor(before), typedEnv),
    ),
  );
  const reviewer = await renewReviewer(setup, task, (chain[0] as Prepared).request, typedEnv);
  const team =
    task.team?.roster &&
    (await teams?.renewRoster(setup, task.team.roster, changes, typedEnv, {
      member: task.team.member,
      agent: resumedAgent(task),
    }));
  return { chain, reviewer, roster: team?.roster, agents: [...(team?.agents ?? []), ...chain, reviewer] };
}
