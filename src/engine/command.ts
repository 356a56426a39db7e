import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, dirname } from 'node:path';
import type { Surroundings } from '../adapters/adapter.js';
import { inheritedEnvironment } from '../adapters/environment.js';
import { adapterFor } from '../adapters/registry.js';
import type { Request } from '../model/task.js';
import { bestEffort } from '../os/files.js';
import { findRepository } from '../workspace/repository.js';
import type { GivenEnv } from './given-env.js';
import { nestingVariables } from './nesting.js';

export interface AgentCommand {
  args: string[];
  env: NodeJS.ProcessEnv;
  /** The variables in `env` that were set rather than inherited. */
  setNames: string[];
}

export function buildCommand(request: Request, session: string | undefined, givenEnv: GivenEnv): AgentCommand {
  const adapter = adapterFor(request.agent);
  const inherited = inheritedEnvironment(process.env, adapter, request.access);
  const given = Object.fromEntries(request.env.map(({ name }) => [name, givenEnv[name]]));
  const { args, env } = adapter.invoke(request, session, surroundingsOf(request.cwd, { ...inherited, ...given }));
  // Some CLIs take their folder from PWD.
  const set = { ...env, ...given, PWD: request.cwd, ...nestingVariables(request.access) };
  return { args, env: { ...inherited, ...set }, setNames: Object.keys(set) };
}

function surroundingsOf(cwd: string, env: NodeJS.ProcessEnv): Surroundings {
  const repository = findRepository(cwd);
  const folders = [cwd];
  for (let folder = cwd; repository && folder !== repository.root; folders.push(folder)) folder = dirname(folder);
  if (repository && basename(repository.commonDir) === '.git') folders.push(dirname(repository.commonDir));
  const temp = env.TMPDIR || tmpdir();
  return {
    env,
    home: env.HOME ?? homedir(),
    temp: bestEffort(() => realpathSync.native(temp)) ?? temp,
    projectFolders: [...new Set(folders)],
    inRepository: repository !== undefined,
    exists: existsSync,
    // A repository could make its settings a link to a device that never ends.
    read: (path) => bestEffort(() => (statSync(path).isFile() ? readFileSync(path, 'utf8') : undefined)),
  };
}
