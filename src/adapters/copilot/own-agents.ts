import { join } from 'node:path';
import { SubagentError } from '../../model/error.js';
import type { Request } from '../../model/request.js';
import type { Surroundings } from '../adapter.js';
import { namedTools } from '../arguments.js';
import { isUnrestricted } from '../project-trust.js';

const AGENT_FOLDERS = ['.github/agents', '.claude/agents', '.agents/agents'];
const MAX_DEPTH = 4;

/** YAML can also spell a quoted key with escapes. */
const NAMES_PROGRAMS = /mcp[-_]?servers|^\s*["']?hooks["']?\s*:|\\([xuU][\da-fA-F]{2}|\r?$)/im;

/**
 * The CLI starts the MCP servers of the chosen agent even in a folder that is not trusted. Any of the project's
 * definitions could be the chosen one, since a name in the file counts as well as the file's.
 */
export function refuseAgentWithServers(request: Request, surroundings: Surroundings): void {
  const { access, options, remote } = request;
  const delegates = namedTools(options).includes('task');
  const usesAgents = options.own_agent !== undefined || (remote && delegates);
  const definition = usesAgents && !isUnrestricted(request) && agentWithPrograms(request, surroundings);
  if (!definition) return;
  throw new SubagentError(
    'unsupported',
    `copilot would run the programs that ${definition} names, which ${remote ? '--repo' : `--access ${access}`} forbids`,
    remote ? 'Leave out --agent and the tool `task`; --persona can give it a role' : 'Use --persona, or --access full',
  );
}

/** The first of the project's agent definitions that names MCP servers or hooks. */
export function agentWithPrograms(
  { options }: Request,
  { projectFolders, list, read }: Surroundings,
): string | undefined {
  const within = (path: string, depth: number): string[] => [
    path,
    ...(depth < MAX_DEPTH ? list(path).flatMap((name) => within(join(path, name), depth + 1)) : []),
  ];
  return [...projectFolders, ...(options.add_dir ?? [])]
    .flatMap((folder) => AGENT_FOLDERS.flatMap((name) => within(join(folder, name), 0)))
    .find((path) => NAMES_PROGRAMS.test(/^\s*---[\s\S]*?\n---\s*$/m.exec(read(path) ?? '')?.[0] ?? ''));
}
