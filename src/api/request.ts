import { realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { BUILT_INS, isBuiltIn, loadAdapter } from '../adapters/registry.js';
import { ownAccess, ownDepth } from '../engine/nesting.js';
import { surroundingsOf } from '../engine/surroundings.js';
import { SubagentError } from '../model/error.js';
import { MAX_DEPTH } from '../model/limits.js';
import { flagOf } from '../model/option.js';
import { AGENT_OPTIONS, type AgentOptions, type StartOptions } from '../model/options.js';
import type { Request } from '../model/task.js';
import { findExecutable } from '../os/executable.js';
import { bestEffort } from '../os/files.js';
import { decideAccess } from './access.js';
import type { Variables } from './variables.js';

/** The options that are stored with a task, with shorthands spelled out and folders made absolute. */
export function agentOptionsOf(given: StartOptions): AgentOptions {
  if (given.read_only && given.access && given.access !== 'read') {
    throw new SubagentError(
      'invalid_usage',
      `--read-only contradicts --access ${given.access}`,
      'Give only one of them',
    );
  }
  const options = {
    ...given,
    access: given.read_only ? 'read' : given.access,
    files: given.files?.flatMap((list) => list.split(',')).map((file) => resolve(file)),
    add_dir: given.add_dir?.map((folder) => existingFolder(folder, '--add-dir')),
  };
  return Object.fromEntries(
    Object.entries(options).filter(([key, value]) => key in AGENT_OPTIONS && value !== undefined),
  );
}

export function existingFolder(path: string, what: string): string {
  const real = bestEffort(() => realpathSync.native(path));
  if (real && statSync(real).isDirectory()) return real;
  const detail = `${what} ${path} ${real ? 'is not a folder' : 'does not exist'}`;
  throw new SubagentError('invalid_usage', detail, 'Create the folder, or correct the path');
}

export function locate(executable: string, variables: Variables): string | undefined {
  return findExecutable(executable, {
    PATH: process.env.PATH,
    PATHEXT: process.env.PATHEXT,
    ...variables.values,
  });
}

/** Checks all that can be checked before anything starts. A dry run does not need the CLI to be installed. */
export async function buildRequest(
  name: string,
  cwd: string,
  options: AgentOptions,
  variables: Variables,
  isDry = false,
): Promise<Request> {
  if (!isBuiltIn(name))
    throw new SubagentError('agent_not_found', `There is no agent named ${name}`, `Use one of ${BUILT_INS.join(', ')}`);
  const adapter = await loadAdapter(name);
  if (ownDepth() >= MAX_DEPTH) {
    throw new SubagentError('limit_exceeded', `Sub-agents go ${MAX_DEPTH} deep at most`, 'Do this work yourself');
  }
  for (const [key, instead] of Object.entries(adapter.unsupported)) {
    if (key in options) throw new SubagentError('unsupported', `${name} cannot honour ${flagOf(key)}`, instead);
  }
  const access = decideAccess(adapter, options);
  const executable = locate(adapter.executable, variables) ?? (isDry ? adapter.executable : undefined);
  if (!executable) {
    throw new SubagentError('agent_not_found', `\`${adapter.executable}\` is not on PATH`, adapter.install);
  }
  // A worker's own worker is held to the level even where one of the CLI's own switches chose it.
  const held = ownAccess() === 'full' ? options : { ...options, access };
  const turn_cap = adapter.capsTurns ? undefined : options.max_turns;
  const request = { agent: name, cli: name, executable, cwd, access, options: held, turn_cap, env: variables.names };
  adapter.check?.(request, surroundingsOf(cwd, { ...process.env, ...variables.values }));
  return request;
}
