import type { GivenEnv } from '../engine/given-env.js';
import type { Draft, Submission } from '../engine/submit.js';
import { misuse } from '../model/error.js';
import { without } from '../model/merge.js';
import type { RunOptions } from '../model/options.js';
import { type Context, envOf, planChain } from './chain.js';
import { readVariables } from './variables.js';

/** All that a command wants started. */
export type Job = Omit<Submission, 'project' | 'maxParallel'>;

export type JobContext = Omit<Context, 'variables'>;

export interface Planned {
  draft: Omit<Draft, 'prompt'>;
  givenEnv: GivenEnv;
}

/** Who does a task, who takes over, and who reviews it. */
export async function planTask(agent: string | undefined, options: RunOptions, outer: JobContext): Promise<Planned> {
  const context = { ...outer, variables: readVariables(options.env) };
  try {
    const given = without(options, ['env']);
    const alone = await planChain(agent, given, context);
    const team =
      alone[0].request.options.team &&
      (await (await import('./team/roster.js')).planTeam(agent, given, alone, context));
    if (options.max_hops && !team) throw misuse('--max-hops needs --team', 'Add --team A,B, or leave --max-hops out');
    const chain = team?.chain ?? alone;
    const [{ request }] = chain;
    const { review, approval } = request.options;
    const reviewer =
      review === undefined
        ? undefined
        : await (await import('./reviewer.js')).planReviewer(review, request, context, given);
    const draft = {
      chain: chain.map((one) => one.request),
      reviewer: reviewer?.request,
      team: team?.seat,
      needs_approval: approval || undefined,
    };
    return { draft, givenEnv: { ...team?.givenEnv, ...envOf([...chain, reviewer]) } };
  } catch (error) {
    throw (await import('./blame.js')).blameConfig(error, context.setup, agent, options);
  }
}
