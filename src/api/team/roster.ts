import type { Setup } from '../../config/load.js';
import { findPersona, settingOf } from '../../config/profiles.js';
import type { GivenEnv } from '../../engine/given-env.js';
import { type Access, isWider, wantsRead } from '../../model/access.js';
import { misuse } from '../../model/error.js';
import { ACCESS_KEYS, CLI_BOUND_KEYS, defined, isolationOf, mergeOptions, without } from '../../model/merge.js';
import { type AgentOptions, type DefaultableOptions, WORK_OPTIONS } from '../../model/options.js';
import type { Request } from '../../model/request.js';
import type { Member, Seat } from '../../model/team.js';
import { type Chain, type Context, envOf, planChain, renew } from '../chain.js';
import { choose } from '../choose.js';
import type { Prepared } from '../request.js';
import { planReviewer } from '../reviewer.js';

/** About the goal, and not about a message that its member gets. */
const GOAL_KEYS = [
  ...Object.keys(without(WORK_OPTIONS, ['queue'])),
  'schema',
  'files',
  'resume',
  'session_id',
  'fork_session',
];
const LEADS_KEYS = [...GOAL_KEYS, ...CLI_BOUND_KEYS, ...ACCESS_KEYS, 'persona', 'system_prompt', 'fallback'];
/** The team has one place, whatever a member's profile says. */
const NO_PLACE = Object.fromEntries(
  ['worktree', 'in_place', 'setup', 'repo', 'issue', 'pr', 'team', 'max_hops'].map((key) => [key, undefined]),
);

interface Team {
  /** The lead's, for the goal. */
  chain: Chain;
  seat: Seat;
  givenEnv: GivenEnv;
}

/** `asRun` is the lead as it would run alone, and its access is the team's. */
export async function planTeam(
  typedLead: string | undefined,
  given: DefaultableOptions,
  asRun: Chain,
  context: Context,
): Promise<Team> {
  const [{ request }] = asRun;
  const { access, options, cwd, remote } = request;
  const lead = typedLead?.trim().toLowerCase() ?? request.agent;
  const listed = (options.team ?? []).flatMap((list) => list.split(',')).map((name) => name.trim().toLowerCase());
  const names = [...new Set([lead, ...listed.filter(Boolean)])];
  if (names.length === 1 && listed.length > 0)
    throw misuse(`--team names nobody but ${lead}, who leads it`, 'Name other agents');
  const own = (await choose(context.setup, typedLead, defined({ persona: given.persona, queue: options.queue })))
    .options;
  const staysRead = access !== 'read' && wantsRead(own);
  const chain = staysRead ? await planChain(typedLead, mergeOptions(given, { access: 'read' }), context) : asRun;
  // An approval that only a fallback asks for is about that agent, and not about this goal.
  const dropped = options.approval ? GOAL_KEYS : GOAL_KEYS.filter((key) => key !== 'approval');
  const asMember = chain.map(({ request }) => ({
    ...request,
    schema: undefined,
    options: without(request.options, dropped),
  }));
  const roster: Member[] = [{ name: lead, chain: asMember }];
  const shared = { ...without(given, LEADS_KEYS), ...isolationOf(options), ...NO_PLACE, cwd, queue: options.queue };
  const usual = ACCESS_KEYS.some((key) => given[key]) || access === 'read' ? access : 'edit';
  const givenEnv: GivenEnv = {};
  for (const name of names.slice(1)) {
    const members = await memberChain(
      name,
      shared,
      { usual, most: access },
      { ...context, remote, first_agent: request.agent },
    );
    const [{ request: first }] = members;
    const reviewer = first.options.review ? await planReviewer(first.options.review, first, context, given) : undefined;
    const description = await descriptionOf(context.setup, name, options.queue);
    roster.push({ name, chain: members.map((one) => one.request), reviewer: reviewer?.request, description });
    Object.assign(givenEnv, envOf([...members, reviewer]));
  }
  return { chain, seat: { member: lead, names, roster, gates: gatesIn(options) }, givenEnv };
}

export function gatesIn({ verify, review, retries, pr, repo, team, max_hops }: AgentOptions): AgentOptions {
  return defined({ verify, review, retries, pr, repo, team, max_hops });
}

/** A member whose profile says nothing of access gets the `usual`. */
async function memberChain(
  name: string,
  shared: DefaultableOptions,
  { usual, most }: Record<'usual' | 'most', Access>,
  context: Context,
): Promise<Chain> {
  const at = (access: Access): Promise<Chain> => planChain(name, mergeOptions(shared, { access }), context);
  const { options } = await choose(context.setup, name, { queue: shared.queue });
  if (most === 'read' || wantsRead(options)) return at('read');
  if (!ACCESS_KEYS.some((key) => options[key])) return at(usual);
  const own = await planChain(name, shared, context);
  return isWider(own[0].request.access, most) ? at(most) : own;
}

async function descriptionOf(setup: Setup, name: string, queue: string | undefined): Promise<string | undefined> {
  const { agent, options } = await choose(setup, name, { queue });
  const persona = options.persona === undefined ? undefined : await findPersona(setup, options.persona);
  return persona?.profile.description ?? settingOf(agent, 'description');
}

/** What of a `resume` or a `send` bears on this member, whose access can only narrow. */
export function changesFor({ access }: Request, changes: AgentOptions): AgentOptions {
  const narrower = changes.access && isWider(access, changes.access) ? changes.access : undefined;
  const shared = without(changes, LEADS_KEYS);
  return (narrower ?? access) === 'read'
    ? mergeOptions(shared, { access: 'read' })
    : { ...shared, ...defined({ access: narrower }) };
}

export async function renewRoster(
  setup: Setup,
  roster: Member[],
  changes: AgentOptions,
  typedEnv: string[] | undefined,
  /** Whose model and the like the changes name. */
  addressee?: { member: string; agent: string },
): Promise<{ roster: Member[]; agents: Prepared[] }> {
  const agents: Prepared[] = [];
  const renewed = async (before: Request, own: AgentOptions): Promise<Request> => {
    const prepared = await renew(setup, before, own, typedEnv);
    agents.push(prepared);
    return prepared.request;
  };
  const members = roster.map(async ({ chain, reviewer, ...rest }) => ({
    ...rest,
    chain: await Promise.all(
      chain.map((before) => {
        const isMeant = rest.name === addressee?.member && before.agent === addressee.agent;
        const { model, effort, fallback_model } = isMeant ? changes : ({} as AgentOptions);
        return renewed(before, { ...changesFor(before, changes), ...defined({ model, effort, fallback_model }) });
      }),
    ),
    reviewer: reviewer && (await renewed(reviewer, {})),
  }));
  return { roster: await Promise.all(members), agents };
}
