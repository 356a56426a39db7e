import { realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Adapter } from '../adapters/adapter.js';
import { splitRules } from '../adapters/arguments.js';
import { adapterOf } from '../adapters/registry.js';
import type { Setup } from '../config/load.js';
import { type Agent, settingOf } from '../config/profiles.js';
import { ownAccess, ownDepth } from '../engine/nesting.js';
import { surroundingsOf } from '../engine/surroundings.js';
import { SubagentError } from '../model/error.js';
import { UUID } from '../model/id.js';
import { MAX_DEPTH } from '../model/limits.js';
import { flagOf } from '../model/option.js';
import { AGENT_OPTIONS, type AgentOptions, type DefaultableOptions, WORK_OPTIONS } from '../model/options.js';
import type { Request } from '../model/request.js';
import { expand } from '../model/variables.js';
import { findExecutable } from '../os/executable.js';
import { bestEffort } from '../os/files.js';
import { checkOwnFolder, decideAccess, withToolsForLevel } from './access.js';
import { environmentOf } from './agent-env.js';
import type { Variables } from './variables.js';

/** What a request is made of, once profiles and personas have had their say. */
export interface Order
  extends Pick<
    Request,
    'cwd' | 'options' | 'root' | 'instructions' | 'schema' | 'project_cap' | 'env_id' | 'remote' | 'first_agent'
  > {
  agent: Agent;
  setup: Setup;
  variables: Variables;
  /** A dry run does not need the CLI to be installed. */
  isDry?: boolean;
  /** What it had before, whose models are no aliases any more. */
  earlier?: AgentOptions;
  /** `tools` and `read` were given together, so a tool that writes is refused and not taken out. */
  hasExactTools?: boolean;
}

export interface Prepared {
  request: Request;
  /** The values that go with it and are never stored. */
  env: Record<string, string>;
}

/** The options that are stored with a task, with shorthands spelled out and paths made absolute. */
export function agentOptionsOf(given: DefaultableOptions): AgentOptions {
  if (given.read_only && given.access && given.access !== 'read') {
    throw new SubagentError(
      'invalid_usage',
      `--read-only contradicts --access ${given.access}`,
      'Give only one of them',
    );
  }
  if (given.worktree && given.in_place)
    throw new SubagentError('invalid_usage', '--worktree contradicts --in-place', 'Give only one of them');
  const options: DefaultableOptions = {
    ...given,
    in_place: given.in_place ?? given.worktree === false,
    access: given.read_only ? 'read' : given.access,
    files: given.files?.flatMap((list) => list.split(',')).map((file) => resolve(file.trim())),
    add_dir: given.add_dir?.map((folder) => existingFolder(folder, '--add-dir')),
  };
  const keys = [...Object.keys(AGENT_OPTIONS), ...Object.keys(WORK_OPTIONS)] as (keyof AgentOptions)[];
  return Object.fromEntries(
    keys.filter((key) => options[key] !== undefined && options[key] !== false).map((key) => [key, options[key]]),
  );
}

export function existingFolder(path: string, what: string): string {
  const real = bestEffort(() => realpathSync.native(path));
  if (real && statSync(real).isDirectory()) return real;
  const detail = `${what} ${path} ${real ? 'is not a folder' : 'does not exist'}`;
  throw new SubagentError('invalid_usage', detail, 'Create the folder, or correct the path');
}

export function locate(program: string, env: Record<string, string> = {}): string | undefined {
  const name = expand(program, process.env, () => '');
  return findExecutable(name, { PATH: process.env.PATH, PATHEXT: process.env.PATHEXT, ...env });
}

/** Which CLI an agent is, and how it is started. */
export function kindOf(agent: Agent): Pick<Request, 'cli' | 'custom' | 'leading_args'> & { program: string } {
  const [program = agent.builtIn ?? '', ...args] = settingOf(agent, 'command') ?? [];
  if (agent.builtIn) return { cli: agent.builtIn, program, leading_args: args.length > 0 ? args : undefined };
  return {
    cli: settingOf(agent, 'output') ?? 'text',
    program,
    custom: { program, args, resume_args: settingOf(agent, 'resume_args') },
  };
}

/** Checks all that can be checked before anything starts. */
export async function prepare(whole: Order): Promise<Prepared> {
  const { agent, setup, variables, isDry, earlier, hasExactTools, ...order } = whole;
  if (ownDepth() >= MAX_DEPTH) {
    throw new SubagentError('limit_exceeded', `Sub-agents go ${MAX_DEPTH} deep at most`, 'Do this work yourself');
  }
  if (order.options.queue) return (await import('./queued-request.js')).prepareForQueue(whole);
  const { program, ...kind } = kindOf(agent);
  const adapter = await adapterOf(kind);
  const asked = withModelAliases(order.options, agent, earlier);
  const options = hasExactTools && !order.first_agent ? asked : withToolsForLevel(adapter, asked);
  checkSupport(agent.name, adapter, options);
  const access = decideAccess(adapter, options, kind);
  if (access !== 'read' && !order.remote) checkOwnFolder(order.cwd);
  const { values, hidden, isRedirected } = environmentOf(agent, adapter, { ...order, options }, variables.values);
  const isIsolated = options.isolation ?? options.image ?? options.container_name ?? options.screen_name;
  const container =
    isIsolated && (await (await import('../launchers/preflight.js')).checkIsolation(options, setup, isDry));
  const executable = container
    ? expand(program, process.env, () => '')
    : (locate(program, values) ?? (isDry ? program : undefined));
  if (!executable) throw new SubagentError('agent_not_found', `\`${program}\` is not on PATH`, adapter.install);
  if (options.files) await (await import('./materials.js')).checkFiles(options.files, adapter);
  const request: Request = {
    ...order,
    ...kind,
    agent: agent.name,
    executable,
    container: container || undefined,
    access,
    // A worker's own worker is held to the level even where one of the CLI's own switches chose it.
    options: ownAccess() === 'full' ? options : { ...options, access },
    turn_cap: adapter.capsTurns ? undefined : options.max_turns,
    agent_cap: settingOf(agent, 'max_parallel'),
    price: settingOf(agent, 'price'),
    is_redirected: isRedirected || undefined,
    env: variables.names,
    hidden_env: hidden.length > 0 ? hidden : undefined,
  };
  if (options.pr) (await import('./remote.js')).checkPull(request);
  adapter.check?.(request, surroundingsOf(order.cwd, { ...process.env, ...values }));
  return { request, env: values };
}

/** A name that is no alias goes to the CLI as it is. */
function withModelAliases(options: AgentOptions, { layers }: Agent, earlier: AgentOptions = {}): AgentOptions {
  const aliases = new Map(layers.flatMap(({ profile }) => Object.entries(profile.models ?? {})));
  const keys = (['model', 'fallback_model'] as const).filter(
    (key) => options[key] !== earlier[key] && aliases.has(options[key] ?? ''),
  );
  return { ...options, ...Object.fromEntries(keys.map((key) => [key, aliases.get(options[key] ?? '')])) };
}

function checkSupport(name: string, adapter: Adapter, options: AgentOptions): void {
  for (const [key, instead] of Object.entries(adapter.unsupported)) {
    if (key in options) throw new SubagentError('unsupported', `${name} cannot honour ${flagOf(key)}`, instead);
  }
  // Some CLIs would take it for no limit.
  if (options.tools && splitRules(options.tools).length === 0)
    throw new SubagentError('invalid_usage', '--tools names no tool', 'Name one, or leave --tools out');
  if (options.session_id && (options.resume || !UUID.test(options.session_id))) {
    const detail = options.resume
      ? '--session-id contradicts --resume'
      : `--session-id takes a UUID, not ${options.session_id}`;
    throw new SubagentError('invalid_usage', detail, 'Leave --session-id out: the reply has the id');
  }
}
