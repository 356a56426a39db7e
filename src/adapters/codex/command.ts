import { join } from 'node:path';
import type { Access } from '../../model/access.js';
import type { Request } from '../../model/task.js';
import type { Invocation, Surroundings } from '../adapter.js';
import { wantsBypass } from '../own-switch.js';
import { pointToInstructions } from '../project-notes.js';

export const SANDBOX_MODES = new Map<string, Access[]>([
  ['read-only', ['read']],
  ['workspace-write', ['edit']],
  ['danger-full-access', ['full']],
]);

export function invokeCodex(request: Request, session: string | undefined, surroundings: Surroundings): Invocation {
  const { model, skip_git_check, add_dir = [], arg = [] } = request.options;
  const args = [
    ...['exec', '--json', ...accessArgs(request, surroundings)],
    ...(skip_git_check || !surroundings.inRepository ? ['--skip-git-repo-check'] : []),
    ...(request.access === 'edit' ? add_dir.flatMap((folder) => ['--add-dir', folder]) : []),
    ...(model ? ['--model', model] : []),
    ...arg,
    // Options must come before `resume`, which would otherwise keep the sandbox of the session's last turn.
    ...(session ? ['resume', session] : []),
    '-',
  ];
  return { args, env: {} };
}

function accessArgs({ access, options }: Request, surroundings: Surroundings): string[] {
  if (access === 'full' && (wantsBypass(options) || !options.sandbox)) {
    return ['--dangerously-bypass-approvals-and-sandbox'];
  }
  const sandbox = options.sandbox ?? (access === 'read' ? 'read-only' : 'workspace-write');
  const args = ['--sandbox', sandbox, ...setting('approval_policy', '"never"')];
  // A command that matches an allow rule runs outside the sandbox.
  if (access === 'read') return [...args, '--ignore-rules', ...withoutProjectConfig(surroundings)];
  if (options.sandbox && !(access === 'edit' && options.access)) return args;
  return [...args, '--ignore-rules', ...setting('sandbox_workspace_write.writable_roots', '[]')];
}

/** A trusted project's hooks and MCP servers run outside the sandbox. */
function withoutProjectConfig(surroundings: Surroundings): string[] {
  const { projectFolders, exists } = surroundings;
  if (!projectFolders.some((folder) => exists(join(folder, '.codex')))) return [];
  const projects = projectFolders.map((folder) => `${JSON.stringify(folder)}={trust_level="untrusted"}`);
  const note = pointToInstructions(['AGENTS.md'], surroundings);
  return [
    ...setting('projects', `{${projects.join(',')}}`),
    ...(note ? setting('developer_instructions', JSON.stringify(note)) : []),
  ];
}

/** `value` is TOML, whose strings JSON's are a subset of. */
function setting(key: string, value: string): string[] {
  return ['-c', `${key}=${value}`];
}
