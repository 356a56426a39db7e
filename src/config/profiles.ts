import { BUILT_INS, isBuiltIn } from '../adapters/registry.js';
import { SubagentError } from '../model/error.js';
import { loadParsed } from './cache.js';
import { personaFiles } from './folders.js';
import { refuseUntrusted, type Setup } from './load.js';
import { invalidAt } from './place.js';
import type { Persona, Profile } from './schema.js';

/** One profile or persona, and where it stands. */
export interface Layer {
  profile: Profile;
  name: string;
  file: string;
  line: number;
}

export interface Agent {
  name: string;
  /** Left out for a custom command. */
  builtIn?: string;
  /** From the most general to the most particular. */
  layers: Layer[];
}

export function agentNames({ sources }: Setup): string[] {
  return [...new Set([...BUILT_INS, ...sources.flatMap(({ config }) => Object.keys(config.agents))])];
}

export function defaultAgentOf({ sources, untrusted }: Setup): string | undefined {
  if (untrusted?.hasDefault) refuseUntrusted(untrusted.folder, 'The default agent');
  return sources.findLast(({ config }) => config.default_agent)?.config.default_agent;
}

/** A profile named like a built-in adjusts it, and the project's profile adjusts the user's of the same name. */
export function findAgent(setup: Setup, typed: string, trail: Layer[] = []): Agent {
  const name = typed.trim().toLowerCase();
  if (setup.untrusted?.agents.includes(name)) refuseUntrusted(setup.untrusted.folder, `The agent ${name}`);
  // Else an edit or a deletion, by a worker or a `git pull`, would lift the veto.
  if (setup.untrusted?.deletion) throw setup.untrusted.deletion;
  if (setup.untrusted?.hasLapsedVeto) refuseUntrusted(setup.untrusted.folder, 'A `before` hook');
  const layers = setup.sources.flatMap(({ file, config: { agents, lines } }) => {
    const profile = Object.hasOwn(agents, name) ? agents[name] : undefined;
    return profile ? [{ profile, name, file, line: lines[`agents.${name}`] ?? 1 }] : [];
  });
  const heir = layers.findLast(({ profile }) => profile.extends && profile.extends.toLowerCase() !== name);
  if (heir?.profile.extends) {
    if (trail.some((layer) => layer.name === name)) throw invalidIn(heir, 'extends leads back to itself');
    const parent = findAgent(setup, heir.profile.extends, [...trail, heir]);
    return withLayers({ ...parent, name }, layers);
  }
  const [first, asker] = [layers[0], trail.at(-1)];
  if (isBuiltIn(name)) return withLayers({ name, builtIn: name, layers: [] }, layers);
  if (layers.some(({ profile }) => profile.command)) return { name, layers };
  if (first) throw invalidIn(first, 'needs `extends` or `command`');
  if (asker) throw invalidIn(asker, `extends ${name}, which is not an agent`);
  throw new SubagentError(
    'agent_not_found',
    `There is no agent named ${JSON.stringify(typed)}`,
    `Use one of ${agentNames(setup).join(', ')}`,
  );
}

/** A command with an `output` of its own is no longer the built-in, whatever it is called. */
export function withLayers(agent: Agent, layers: Layer[]): Agent {
  const isCustom = layers.some(({ profile }) => profile.command && profile.output);
  return { ...agent, builtIn: isCustom ? undefined : agent.builtIn, layers: [...agent.layers, ...layers] };
}

export function invalidIn({ file, line, name }: Layer, problem: string, action?: string): SubagentError {
  return invalidAt(file, line, `${file.endsWith('.yaml') ? 'agents.' : ''}${name} ${problem}`, action);
}

/** The project's, else the user's, else one that we ship. */
export async function findPersona(setup: Setup, typed: string): Promise<(Layer & { profile: Persona }) | undefined> {
  const name = typed.trim().toLowerCase().normalize();
  const fileIn = (folder: string): string | undefined => personaFiles(folder).find(([found]) => found === name)?.[1];
  if (setup.untrusted && fileIn(setup.untrusted.folder)) refuseUntrusted(setup.untrusted.folder, `The persona ${name}`);
  for (const { folder, base } of setup.sources.toReversed()) {
    const file = fileIn(folder);
    const profile = file && (await loadParsed('parsePersona', file, base));
    if (profile) return { profile, name, file, line: 1 };
  }
  const profile = (await import('./shipped-personas.js')).SHIPPED_PERSONAS.get(name);
  return profile && { profile, name, file: 'built-in', line: 1 };
}

export async function personaNames({ sources }: Setup): Promise<string[]> {
  const { SHIPPED_PERSONAS } = await import('./shipped-personas.js');
  return [
    ...new Set([
      ...SHIPPED_PERSONAS.keys(),
      ...sources.flatMap(({ folder }) => personaFiles(folder).map(([name]) => name)),
    ]),
  ];
}

/** The most particular value of a key. */
export function settingOf<Key extends keyof Profile>({ layers }: Agent, key: Key): Profile[Key] {
  return layers.findLast(({ profile }) => profile[key] !== undefined)?.profile[key];
}
