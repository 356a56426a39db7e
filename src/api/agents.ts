import { homedir } from 'node:os';
import type { Adapter } from '../adapters/adapter.js';
import { adapterOf } from '../adapters/registry.js';
import { loadSetup, type Setup } from '../config/load.js';
import { type Agent, agentNames, findAgent, findPersona, personaNames, settingOf } from '../config/profiles.js';
import { checkSandbox } from '../engine/sandbox.js';
import { surroundingsOf, visibleEnvironment } from '../engine/surroundings.js';
import { SubagentError } from '../model/error.js';
import { AGENT_OPTIONS } from '../model/options.js';
import type { AgentsOptions } from '../model/verb-options.js';
import { cachedVersion } from '../store/versions.js';
import type { Attendance } from './accepted.js';
import { environmentOf } from './agent-env.js';
import type { AgentReply, PersonaReply, WorkerReply } from './replies.js';
import { kindOf, locate } from './request.js';
import { EXIT, type Response } from './response.js';
import { currentRoot } from './select.js';

/** The engine provides these for every agent, so listing them would say nothing. */
const ALWAYS_SUPPORTED = [
  'access',
  'add_dir',
  'append_system_prompt',
  'files',
  'persona',
  'allow_command',
  'timeout',
  'idle_timeout',
  'on_limit',
  'no_api_key',
  'bypass',
  'skip_permissions',
  'skip_git_check',
  'arg',
  'isolation',
  'image',
  'container_name',
  'screen_name',
];

export async function agents(
  words: string[],
  options: AgentsOptions,
  attendance: Attendance = {},
): Promise<Response<AgentReply[] | PersonaReply[] | WorkerReply[]>> {
  if (options.queue) return { reply: await (await import('./queue.js')).workersOf(options.queue), exitCode: EXIT.done };
  if (options.check) await checkSandbox();
  const names = [...words, ...(options.agent?.split(',') ?? [])];
  const setup = await loadSetup(currentRoot());
  if (options.personas) return { reply: await listPersonas(setup), exitCode: EXIT.done };
  // An agent that is asked for by name is refused if it is wrong; in a list, it is that one's error.
  const chosen = names.length > 0 ? names.map((name) => findAgent(setup, name).name) : agentNames(setup);
  const reply = await Promise.all(chosen.map((name) => describe(setup, name, options, attendance)));
  return { reply, exitCode: EXIT.done };
}

async function describe(
  setup: Setup,
  name: string,
  options: AgentsOptions,
  attendance: Attendance,
): Promise<AgentReply> {
  const reply: AgentReply = { name, installed: false };
  try {
    const agent = findAgent(setup, name);
    const { program, ...kind } = kindOf(agent);
    const adapter = await adapterOf(kind);
    const { install, login, testedVersion, unsupported } = adapter;
    const own = Object.keys(AGENT_OPTIONS).filter((key) => !ALWAYS_SUPPORTED.includes(key) && !(key in unsupported));
    Object.assign(reply, {
      installed: locate(program) !== undefined,
      description: settingOf(agent, 'description'),
      extends: agent.builtIn === name ? undefined : agent.builtIn,
      version: undefined,
      tested_version: testedVersion,
      supports: [...(kind.custom && kind.cli !== 'acp' ? [] : ['read']), ...own],
      install,
      login,
    });
    Object.assign(reply, await probe(agent, adapter, options));
    if (options.check && reply.installed)
      reply.check = await (await import('./check.js')).check(
        name,
        reply.supports?.includes('read') === true,
        options.no_api_key,
        attendance,
      );
    return reply;
  } catch (error) {
    if (!(error instanceof SubagentError)) throw error;
    return { ...reply, ...error.toJSON() };
  }
}

/** What only the machine can tell. CLIs are asked in the home folder, so that no repository's config has a say. */
async function probe(
  agent: Agent,
  adapter: Adapter,
  { models, no_api_key }: AgentsOptions,
): Promise<Partial<AgentReply>> {
  const { program, leading_args = [], custom } = kindOf(agent);
  const options = { model: settingOf(agent, 'model'), no_api_key: no_api_key ?? settingOf(agent, 'no_api_key') };
  const { values, hidden } = environmentOf(agent, adapter, { options, cwd: homedir() }, {});
  const env = visibleEnvironment(adapter, { cwd: homedir(), access: 'read', options, hidden_env: hidden }, values);
  const executable = locate(program, values);
  // A custom command might take any argument for a prompt.
  const command = executable && !custom ? [executable, ...leading_args] : undefined;
  const asking = (): Promise<typeof import('../os/ask.js')> => import('../os/ask.js');
  const { list, aliases } = adapter.models;
  const listed =
    models && command && list ? await (await asking()).ask([...command, ...list.args], env, homedir()) : undefined;
  const allAliases = [
    ...aliases.map((alias) => [alias, alias]),
    ...agent.layers.flatMap(({ profile }) => Object.entries(profile.models ?? {})),
  ];
  return {
    installed: executable !== undefined,
    version:
      command && (await cachedVersion(command, async () => (await asking()).askVersion(command, env, homedir()))),
    credential_source: adapter.credentialSource(surroundingsOf(homedir(), env)),
    models: listed === undefined ? undefined : list?.parse(listed),
    aliases: models ? Object.fromEntries(allAliases) : undefined,
  };
}

async function listPersonas(setup: Setup): Promise<PersonaReply[]> {
  const trusted = { sources: setup.sources };
  const personas = await Promise.all((await personaNames(setup)).map((name) => findPersona(trusted, name)));
  return personas.flatMap((found) =>
    found ? [{ name: found.name, description: found.profile.description, access: found.profile.access }] : [],
  );
}
