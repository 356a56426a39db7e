import { join } from 'node:path';
import type { Access } from '../../model/access.js';
import { wantsBypass } from '../../model/access.js';
import type { Request } from '../../model/request.js';
import type { Invocation, Start, Surroundings } from '../adapter.js';
import { flag, paragraphs } from '../arguments.js';
import { pointToInstructions } from '../project-notes.js';
import { distrustsProject } from '../project-trust.js';

export const SANDBOX_MODES = new Map<string, Access[]>([
  ['read-only', ['read']],
  ['workspace-write', ['edit']],
  ['danger-full-access', ['full']],
]);

/** Longer instructions would not fit a command line on every system. */
const MAX_ARGUMENT_CHARS = 6000;

export function invokeCodex({ request, session, instructions, attachments, scratch, surroundings }: Start): Invocation {
  const { model, effort, system_prompt, skip_git_check, add_dir = [], arg = [] } = request.options;
  const isUntrusted = distrustsProject(request) && hasProjectConfig(surroundings);
  const added = paragraphs(instructions, isUntrusted ? pointToInstructions(['AGENTS.md'], surroundings) : undefined);
  // A session keeps the instructions of its first turn, so later ones go with the prompt.
  const asArgument = !session && (added?.length ?? 0) <= MAX_ARGUMENT_CHARS;
  const server = otherServer(request, surroundings);
  const args = [
    ...['exec', '--json', ...accessArgs(request)],
    ...(isUntrusted ? withoutProjectConfig(surroundings) : []),
    ...(skip_git_check || !surroundings.inRepository ? ['--skip-git-repo-check'] : []),
    ...(request.access === 'edit' ? add_dir.flatMap((folder) => ['--add-dir', folder]) : []),
    ...textSetting('model_reasoning_effort', effort),
    ...textSetting('model_instructions_file', system_prompt && join(scratch, 'system-prompt')),
    ...textSetting('developer_instructions', asArgument ? added : undefined),
    ...server.args,
    ...flag('--model', model),
    ...arg,
    // Options must come before `resume`, which would otherwise keep the sandbox of the session's last turn.
    ...(session ? [session.mode === 'fork' ? 'fork' : 'resume', session.id] : []),
    ...attachments.map((path) => `--image=${path}`),
    '-',
  ];
  const files = system_prompt ? { 'system-prompt': system_prompt } : undefined;
  return { args, env: server.env, files, beforePrompt: asArgument ? undefined : added };
}

/** It reads no OPENAI_BASE_URL by itself, and only CODEX_API_KEY outranks its stored login. */
function otherServer({ is_redirected }: Request, { env }: Surroundings): Invocation {
  if (!is_redirected) return { args: [], env: {} };
  const url = JSON.stringify(env.OPENAI_BASE_URL);
  const provider = `{name="profile",base_url=${url},env_key="CODEX_API_KEY",wire_api="responses"}`;
  return {
    args: env.OPENAI_BASE_URL
      ? [...setting('model_providers.subagent', provider), ...textSetting('model_provider', 'subagent')]
      : [],
    env: { CODEX_API_KEY: env.CODEX_API_KEY ?? env.OPENAI_API_KEY ?? 'none' },
  };
}

function accessArgs({ access, options, container }: Request): string[] {
  if (access === 'full' && (wantsBypass(options) || !options.sandbox)) {
    return ['--dangerously-bypass-approvals-and-sandbox'];
  }
  // Its own sandbox cannot start in a container, whose mounts then decide what can be written.
  const sandbox = container
    ? 'danger-full-access'
    : (options.sandbox ?? (access === 'read' ? 'read-only' : 'workspace-write'));
  const args = ['--sandbox', sandbox, ...setting('approval_policy', '"never"')];
  // A command that matches an allow rule runs outside the sandbox.
  if (access === 'read') return [...args, '--ignore-rules'];
  if (options.sandbox && !(access === 'edit' && options.access)) return args;
  return [...args, '--ignore-rules', ...setting('sandbox_workspace_write.writable_roots', '[]')];
}

function hasProjectConfig({ projectFolders, exists }: Surroundings): boolean {
  return projectFolders.some((folder) => exists(join(folder, '.codex')));
}

/** A trusted project's hooks and MCP servers run outside the sandbox. */
function withoutProjectConfig(surroundings: Surroundings): string[] {
  const projects = surroundings.projectFolders.map((folder) => `${JSON.stringify(folder)}={trust_level="untrusted"}`);
  return setting('projects', `{${projects.join(',')}}`);
}

function textSetting(key: string, text: string | undefined): string[] {
  return text ? setting(key, JSON.stringify(text)) : [];
}

/** `value` is TOML, whose strings JSON's are a subset of. */
function setting(key: string, value: string): string[] {
  return ['-c', `${key}=${value}`];
}
