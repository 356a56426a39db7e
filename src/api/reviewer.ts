import type { Setup } from '../config/load.js';
import { SubagentError } from '../model/error.js';
import { defined, isolationOf } from '../model/merge.js';
import { type DefaultableOptions, NO_WORK_OPTIONS } from '../model/options.js';
import type { Request } from '../model/request.js';
import type { Task } from '../model/task.js';
import { VERDICT_SCHEMA } from '../model/verdict.js';
import { findRepository } from '../workspace/repository.js';
import { type Chain, type Context, planChain, renew } from './chain.js';
import type { Prepared } from './request.js';
import { readVariables } from './variables.js';

/** An agent that only reads, and must answer with a verdict. */
export async function reviewerChain(
  name: string | undefined,
  given: DefaultableOptions,
  context: Context,
): Promise<Chain> {
  const chain = await planChain(
    name,
    { ...given, ...NO_WORK_OPTIONS, queue: given.queue, schema: undefined, access: 'read' },
    context,
  );
  return chain.map(({ request, env }) => ({ request: { ...request, schema: VERDICT_SCHEMA }, env })) as Chain;
}

export async function planReviewer(
  name: string,
  { agent, first_agent = agent, cwd, access, options, remote }: Request,
  context: Context,
  { no_api_key }: DefaultableOptions,
): Promise<Prepared> {
  if ((access !== 'read' || options.team) && !remote && !findRepository(cwd))
    throw new SubagentError(
      'invalid_usage',
      `--review needs a diff, and ${cwd} is in no git repository`,
      'Run `git init` there first',
    );
  return (
    await reviewerChain(
      name,
      { cwd, fallback: [], queue: options.queue, ...isolationOf(options), ...defined({ no_api_key }) },
      { ...context, remote, first_agent },
    )
  )[0];
}

/** The reviewer for a task that goes on with `request`, which may name another. */
export async function renewReviewer(
  setup: Setup,
  task: Task,
  request: Request,
  typedEnv: string[] | undefined,
): Promise<Prepared | undefined> {
  const { review, no_api_key } = request.options;
  const isTyped = no_api_key && (!task.request.options.no_api_key || task.reviewer?.options.no_api_key);
  const changes = isTyped ? { no_api_key } : {};
  // One that gave no verdict is chosen anew, as its profile may have been corrected.
  if (review === undefined || (review === task.request.options.review && task.gate !== 'review'))
    return task.reviewer && renew(setup, task.reviewer, changes, typedEnv);
  const variables = readVariables(typedEnv, task.request.env);
  return planReviewer(review, request, { setup, root: request.root, env_id: request.env_id, variables }, changes);
}
