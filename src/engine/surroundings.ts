import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, dirname } from 'node:path';
import type { Adapter, Surroundings } from '../adapters/adapter.js';
import { inheritedEnvironment } from '../adapters/environment.js';
import { without } from '../model/merge.js';
import type { Request } from '../model/request.js';
import { bestEffort } from '../os/files.js';
import { runtimeCommand } from '../os/own-command.js';
import { findRepository } from '../workspace/repository.js';

export function surroundingsOf(cwd: string, env: NodeJS.ProcessEnv): Surroundings {
  const repository = findRepository(cwd);
  const folders = [cwd];
  for (let folder = cwd; repository && folder !== repository.root; folders.push(folder)) folder = dirname(folder);
  if (repository && basename(repository.commonDir) === '.git') folders.push(dirname(repository.commonDir));
  const temp = env.TMPDIR || tmpdir();
  return {
    env,
    home: env.HOME ?? homedir(),
    temp: bestEffort(() => realpathSync.native(temp)) ?? temp,
    runtime: runtimeCommand(),
    projectFolders: [...new Set(folders)],
    inRepository: repository !== undefined,
    exists: existsSync,
    list: (folder) => bestEffort(() => readdirSync(folder)) ?? [],
    // A repository could make its settings a link to a device that never ends.
    read: (path) => bestEffort(() => (statSync(path).isFile() ? readFileSync(path, 'utf8') : undefined)),
  };
}

/** What the CLI gets of this process's environment, with `given` on top. */
export function visibleEnvironment(
  adapter: Adapter,
  { cwd, access, options, hidden_env = [] }: Pick<Request, 'cwd' | 'access' | 'options' | 'hidden_env'>,
  given: Record<string, string>,
): NodeJS.ProcessEnv {
  const own = adapter.credentials(options, surroundingsOf(cwd, { ...process.env, ...given }));
  return { ...without(inheritedEnvironment(process.env, own, access), hidden_env), ...given };
}
