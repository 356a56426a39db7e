import { adapterOf, BUILT_INS } from '../adapters/registry.js';
import type { Setup } from '../config/load.js';
import {
  type Agent,
  agentNames,
  defaultAgentOf,
  findAgent,
  findPersona,
  type Layer,
  personaNames,
  settingOf,
  withLayers,
} from '../config/profiles.js';
import type { Persona } from '../config/schema.js';
import { SubagentError } from '../model/error.js';
import { ID_PATTERN } from '../model/id.js';
import { CLI_BOUND_KEYS, mergeOptions, without } from '../model/merge.js';
import { DEFAULTABLE_OPTIONS, type DefaultableOptions } from '../model/options.js';
import { bestEffort } from '../os/files.js';
import { locate } from './request.js';

/** What a persona says about one CLI, beside its options. */
const CLI_BOUND_SETTINGS = [
  ...CLI_BOUND_KEYS,
  'tools',
  'env',
  'command',
  'output',
  'resume_args',
  'models',
  'price',
  'max_parallel',
];

const WORKERS_KEYS = [...CLI_BOUND_KEYS, 'add_dir', 'no_api_key'];

export interface Choice {
  agent: Agent;
  instructions?: string;
  /** The defaults of its profiles and persona, under the options that were given. */
  options: DefaultableOptions;
}

/** `name` may be an agent's or a persona's. Without one: the persona's agent, the default, or the first installed. */
export async function choose(
  setup: Setup,
  name: string | undefined,
  given: DefaultableOptions,
  unsaved?: Layer & { profile: Persona },
): Promise<Choice> {
  const isAgent = name === undefined || agentNames(setup).includes(name.trim().toLowerCase());
  const namesake = isAgent ? undefined : await findPersona(setup, name);
  if (namesake && given.persona !== undefined && given.persona.toLowerCase() !== namesake.name) {
    throw new SubagentError(
      'invalid_usage',
      `${name} is a persona, and so is ${given.persona}`,
      'Give one persona, and an agent for it',
    );
  }
  const asked =
    unsaved ?? namesake ?? (given.persona === undefined ? undefined : await requirePersona(setup, given.persona));
  const typed = (namesake ? undefined : name) ?? asked?.profile.extends ?? defaultAgentOf(setup) ?? firstInstalled();
  const known = typed.trim().toLowerCase();
  // A queue's workers may have a profile that is not here.
  const isTheirs =
    given.queue &&
    ID_PATTERN.test(known) &&
    !agentNames(setup).includes(known) &&
    !setup.untrusted?.agents.includes(known);
  const chosen = isTheirs ? { name: known, layers: [] } : findAgent(setup, typed);
  const usual = settingOf(chosen, 'persona');
  const persona = asked ?? (usual === undefined ? undefined : await requirePersona(setup, usual));
  const agent = persona ? withLayers(chosen, [await fitted(setup, persona, chosen)]) : chosen;
  const all = agent.layers.map(({ profile }) => pickOptions(profile));
  // There, the workers' own profiles choose the model and the like.
  const isQueued = [...all, given].reduce(mergeOptions).queue;
  const layers = all.map((layer, index) =>
    isQueued && index < chosen.layers.length ? without(layer, WORKERS_KEYS) : layer,
  );
  // Arguments add up over profiles, as one may choose the server and another the model.
  const arg = [...layers, given].flatMap((layer) => layer.arg ?? []);
  const options = {
    ...[...layers, given].reduce(mergeOptions),
    arg: arg.length > 0 ? arg : undefined,
    persona: persona?.name,
  };
  return { agent, instructions: persona?.profile.instructions || undefined, options };
}

function pickOptions(profile: object): DefaultableOptions {
  return Object.fromEntries(Object.entries(profile).filter(([key]) => key in DEFAULTABLE_OPTIONS));
}

/** A persona that was written for another agent keeps what any agent can use. */
async function fitted(setup: Setup, persona: Layer, agent: Agent): Promise<Layer> {
  const { extends: own, tools } = persona.profile;
  if (!own || own.toLowerCase() === agent.name) return persona;
  // The names of its tools mean nothing to another CLI, but that they change no file does.
  const cli = tools && bestEffort(() => findAgent(setup, own))?.builtIn;
  const onlyReads = cli && !(await adapterOf({ cli })).writingGrant({ tools });
  const profile = without(persona.profile, CLI_BOUND_SETTINGS);
  return { ...persona, profile: onlyReads ? mergeOptions(profile, { access: 'read' }) : profile };
}

async function requirePersona(setup: Setup, name: string): Promise<Layer & { profile: Persona }> {
  const persona = await findPersona(setup, name);
  if (persona) return persona;
  throw new SubagentError(
    'invalid_usage',
    `There is no persona named ${JSON.stringify(name)}`,
    `Use one of ${(await personaNames(setup)).join(', ')}`,
  );
}

function firstInstalled(): string {
  const name = BUILT_INS.find((program) => locate(program));
  if (name) return name;
  throw new SubagentError(
    'agent_not_found',
    `No agent CLI is on PATH (looked for ${BUILT_INS.join(', ')})`,
    'See how to install one: subagent-cli agents',
  );
}
