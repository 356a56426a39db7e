import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { loadParsed } from '../config/cache.js';
import { personaFiles, projectConfigFolder } from '../config/folders.js';
import { hasVeto, loadSource } from '../config/load.js';
import type { Config, Profile } from '../config/schema.js';
import { withoutSecrets } from '../config/secrets.js';
import { configFiles, describeFiles, hasLostVeto, markVeto, saveTrust } from '../config/trust.js';
import { ownDepth } from '../engine/nesting.js';
import { SubagentError } from '../model/error.js';
import { isWithin } from '../model/path.js';
import { EXIT, type Response } from './response.js';
import { currentRoot } from './select.js';

export interface TrustReply {
  trusted?: boolean;
  /** A change to any of these needs a new `trust`. */
  files: string[];
  /** The config is gone, and with it a `before` hook that was trusted. */
  warnings?: string[];
  default_agent?: string;
  worktree?: Config['worktree'];
  docker?: Config['docker'];
  hooks?: Config['hooks'];
  board?: Record<string, Profile>;
  agents?: Record<string, Profile>;
  personas?: Record<string, Profile>;
}

/** `confirm` shows what the config would do to a person, and says whether they agree. */
export async function trust(confirm: (summary: TrustReply) => Promise<boolean>): Promise<Response<TrustReply>> {
  const root = currentRoot();
  const folder = projectConfigFolder(root);
  if (ownDepth() > 0)
    throw new SubagentError(
      'untrusted_config',
      'A worker cannot trust a config',
      'Ask the user to run: subagent-cli trust',
    );
  const hasFiles = configFiles(root).some((path) => existsSync(path));
  const warnings = hasLostVeto(root)
    ? [`${folder} has lost its config.yaml; tasks will start without its \`before\` hooks`]
    : undefined;
  if (!hasFiles && !warnings)
    throw new SubagentError('invalid_usage', `There is no config in ${folder}`, `Write ${folder}/config.yaml first`);
  // Recorded before it is shown, so that a change meanwhile is not trusted with it.
  const files = describeFiles(root, configFiles(root));
  const { config } = await loadSource(folder, root);
  const personas: Record<string, Profile> = {};
  for (const [name, path] of personaFiles(folder))
    personas[name] = (await loadParsed('parsePersona', path, root)) ?? {};
  Object.assign(
    files,
    describeFiles(root, scriptsOf([...Object.values(config.agents), ...Object.values(personas)], config, root)),
  );
  const summary = {
    files: Object.keys(files).filter((name) => files[name]?.sha256),
    warnings,
    default_agent: config.default_agent,
    worktree: config.worktree,
    docker: config.docker,
    hooks: config.hooks?.map((hook) => withoutSecrets(hook)),
    board: shown(config.board ?? {}),
    agents: shown(config.agents),
    personas: shown(personas),
  };
  if (!(await confirm(summary)))
    throw new SubagentError(
      'untrusted_config',
      `${folder} was not trusted`,
      'Run `subagent-cli trust` again when you agree with it',
    );
  // What was trusted stays on record, for when its branch is checked out again.
  if (!hasFiles) markVeto(root, false);
  else saveTrust(root, files, hasVeto(config));
  return { reply: { trusted: true, ...summary }, exitCode: EXIT.done };
}

/** The project's own files that a command names, whether or not they exist yet. */
function scriptsOf(profiles: Profile[], { hooks = [], board = {} }: Config, root: string): string[] {
  const words = profiles.flatMap(({ command = [], resume_args = [], arg = [] }) => [
    ...command,
    ...resume_args,
    ...arg,
  ]);
  const others = [
    ...hooks.map(({ run }) => run),
    ...Object.values(board).flatMap(({ plan, prompt_file }) => [plan, prompt_file]),
  ];
  const paths = [...words, ...others.filter((word) => word !== undefined)]
    .flatMap((word) => [word, ...word.split(/[\s=;&|'"()<>`]+/)])
    // Node finds a script without its ending.
    .flatMap((word) => [word, `${word}.js`])
    .map((word) => resolve(root, word));
  return paths.filter((path) => path !== root && isWithin(root, path));
}

function shown(profiles: Record<string, Profile>): Record<string, Profile> | undefined {
  const entries = Object.entries(profiles).map(([name, profile]) => [name, withoutSecrets(profile)]);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
