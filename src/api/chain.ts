import type { Setup } from '../config/load.js';
import { envKeyOf, type GivenEnv } from '../engine/given-env.js';
import { wantsRead } from '../model/access.js';
import { SubagentError } from '../model/error.js';
import { CLI_BOUND_KEYS, isolationOf, mergeOptions, without } from '../model/merge.js';
import type { AgentOptions, DefaultableOptions } from '../model/options.js';
import type { Request } from '../model/request.js';
import type { Task } from '../model/task.js';
import { remoteRoot } from '../store/paths.js';
import { choose } from './choose.js';
import { agentOptionsOf, existingFolder, type Order, type Prepared, prepare } from './request.js';
import { readVariables } from './variables.js';

/** An agent and its fallbacks, in order. */
export type Chain = [Prepared, ...Prepared[]];

export interface Context extends Pick<Order, 'root' | 'variables' | 'isDry' | 'env_id' | 'remote' | 'first_agent'> {
  setup: Setup;
}

export function envOf(agents: (Prepared | undefined)[]): GivenEnv {
  return Object.fromEntries(agents.flatMap((agent) => (agent ? [[envKeyOf(agent.request), agent.env]] : [])));
}

export async function planChain(
  name: string | undefined,
  given: DefaultableOptions,
  { setup, ...context }: Context,
): Promise<Chain> {
  const { agent, instructions, options } = await choose(setup, name, given);
  const remote =
    context.remote ?? (options.repo || options.pr ? await (await import('./remote.js')).remoteOf(options) : undefined);
  const common = {
    ...context,
    setup,
    instructions,
    remote,
    cwd: remote ? remoteRoot(remote.id) : existingFolder(options.cwd ?? '.', '--cwd'),
    schema:
      options.schema === undefined ? undefined : await (await import('./materials.js')).readSchema(options.schema),
    project_cap: setup.sources[1]?.config.max_parallel,
  };
  const hasExactTools = given.tools && wantsRead(given);
  const chain: Chain = [await prepare({ ...common, agent, options: agentOptionsOf(options), hasExactTools })];
  // A fallback does the same job with the same access, but with its own model and never in the other's session.
  const { timeout, on_limit, persona, verify, retries, setup: setupCommand, pr, team, max_hops, queue } = options;
  const carried = agentOptionsOf({
    ...without(given, [...CLI_BOUND_KEYS, 'read_only', 'bypass', 'skip_permissions']),
    timeout,
    on_limit,
    verify,
    retries,
    setup: setupCommand,
    pr,
    team,
    max_hops,
    ...isolationOf(options),
    access: chain[0].request.access,
  });
  for (const next of options.fallback?.flatMap((list) => list.split(',')) ?? []) {
    const own = await choose(setup, next, { queue });
    // An agent that is set up for reading stays so, unless the access was typed.
    const staysRead = !given.access && wantsRead(own.options);
    const asked: DefaultableOptions = { ...carried, queue, persona: own.options.persona ?? persona };
    const fallback = await choose(setup, next, staysRead ? mergeOptions(asked, { access: 'read' }) : asked);
    if (chain.some(({ request }) => request.agent === fallback.agent.name)) continue;
    chain.push(
      await prepare({
        ...common,
        first_agent: context.first_agent ?? agent.name,
        instructions: fallback.instructions,
        agent: fallback.agent,
        options: agentOptionsOf(fallback.options),
      }),
    );
  }
  return chain;
}

/** A worktree outlasts the checkout that it started from. */
export function checkFolderOf({ request, worktree }: Task): void {
  if (!worktree) existingFolder(request.cwd, "The task's folder");
}

/**
 * A stored request made ready to run again, with this caller's environment and today's profiles. Its options stay as
 * they were, but for `changes`, so a profile that has been edited cannot widen its access.
 */
export async function renew(
  setup: Setup,
  before: Request,
  changes: AgentOptions,
  typedEnv: string[] | undefined,
): Promise<Prepared> {
  const { cwd, root, instructions, schema, project_cap, env_id, remote, first_agent } = before;
  const { agent } = await choose(setup, before.agent, { persona: before.options.persona, queue: before.options.queue });
  const options = agentOptionsOf(mergeOptions(before.options, changes));
  const prepared = await prepare({
    agent,
    setup,
    remote,
    root,
    instructions,
    schema,
    project_cap,
    env_id,
    first_agent,
    earlier: before.options,
    hasExactTools: changes.tools !== undefined,
    cwd,
    options,
    variables: readVariables(typedEnv, before.env),
  });
  if (options.queue) return { ...prepared, request: { ...prepared.request, cli: before.cli, custom: before.custom } };
  if (prepared.request.cli === before.cli) return prepared;
  throw new SubagentError(
    'invalid_config',
    `The agent ${before.agent} was ${before.cli}, and is now ${prepared.request.cli}`,
    'Start a new task',
  );
}
