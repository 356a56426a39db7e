import { dirname, join } from 'node:path';
import { SubagentError } from '../../model/error.js';
import type { Request } from '../../model/request.js';
import type { Surroundings } from '../adapter.js';
import { splitRules } from '../arguments.js';
import { listOf } from '../json.js';
import { distrustsProject } from '../project-trust.js';
import { CONFIG_NAMES, parseConfig } from './config.js';
import { commandGrantOf } from './tools.js';

export function refuseWhatCannotHold(request: Request, surroundings: Surroundings): void {
  const { options, remote } = request;
  // It may hold keys, so the message does not quote it.
  if (!parseConfig(surroundings.env.OPENCODE_CONFIG_CONTENT)) {
    throw new SubagentError('invalid_config', 'OPENCODE_CONFIG_CONTENT is not valid JSON', 'Correct it, or unset it');
  }
  // To grant the whole tool in its place would give more than was asked.
  const pattern = splitRules(options.allowed_tools).find((rule) => rule.includes('(') && !commandGrantOf(rule));
  if (pattern) {
    throw new SubagentError(
      'unsupported',
      `opencode cannot honour --allowed-tools ${pattern}`,
      'Name a whole tool, or a command as in Bash(npm test) or Bash(git log *)',
    );
  }
  const plugins = distrustsProject(request) && projectPlugins(surroundings);
  if (plugins) {
    throw new SubagentError(
      'unsupported',
      `opencode cannot hold ${remote ? '--repo' : '--access read'} here: it would run the project's plugins (${plugins})`,
      `Use another agent or, if you trust them, ${remote ? 'a clone of your own with --cwd' : '--access edit'}`,
    );
  }
}

/** One of OpenCode's two plugin loaders heeds neither OPENCODE_DISABLE_PROJECT_CONFIG nor `--pure`. */
function projectPlugins({ home, projectFolders, inRepository, exists, read }: Surroundings): string | undefined {
  const folders = (inRepository ? projectFolders : projectFolders.flatMap(withParents)).filter((path) => path !== home);
  const mayNamePlugins = (file: string): boolean => {
    const config = parseConfig(read(file));
    return !config || listOf(config.plugin).length + listOf(config.plugins).length > 0;
  };
  const inEach = (names: string[]): string[] => folders.flatMap((folder) => names.map((name) => join(folder, name)));
  return (
    inEach(['.opencode/plugin', '.opencode/plugins']).find(exists) ??
    inEach(CONFIG_NAMES.flatMap((name) => [name, `.opencode/${name}`])).find(mayNamePlugins)
  );
}

function withParents(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...withParents(dirname(folder))];
}
