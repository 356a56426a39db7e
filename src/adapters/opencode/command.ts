import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Invocation, Start } from '../adapter.js';
import { flag, paragraphs, splitRules } from '../arguments.js';
import { type Json, listOf, objectOf } from '../json.js';
import { pointToInstructions } from '../project-notes.js';
import { distrustsProject, isUnrestricted } from '../project-trust.js';
import { type Configs, inOrder, merge, readConfigs, settingOf } from './config.js';
import type { Policy } from './guard.js';
import { INLINE_CONFIG, pluginSource } from './plugin.js';
import { refuseWhatCannotHold } from './refusals.js';
import { SIGNS } from './signs.js';
import { commandGrantOf, READING_TOOLS, SHELL_TOOL, toolNames, WRITING_TOOLS } from './tools.js';

const [PLUGIN, INSTRUCTIONS, SYSTEM_PROMPT] = ['guard.js', 'instructions.md', 'system-prompt.md'];

/** The tools that are hidden from the model when it may not call them, by the names of their permissions. */
const HIDABLE_TOOLS = ['edit', SHELL_TOOL, 'webfetch', 'websearch', ...READING_TOOLS];

/**
 * Before it loads any plugin, OpenCode waits for npm to fetch a package that ours does not need: for 70 s, when it is
 * offline. The plugin unsets these again, so that commands do not inherit them.
 */
const IMPATIENT_NPM = { npm_config_fetch_retries: '0', npm_config_fetch_timeout: '10000' };

export function invokeOpencode(start: Start): Invocation {
  const { request, session, attachments, scratch, surroundings } = start;
  const { model, effort, own_agent, system_prompt, arg = [] } = request.options;
  // The project may have changed while the task waited.
  refuseWhatCannotHold(request, surroundings);
  const isUntrusted = distrustsProject(request);
  const configs = readConfigs(surroundings);
  const agent =
    own_agent ?? settingOf(inOrder(isUntrusted ? { ...configs, project: [] } : configs), 'default_agent') ?? 'build';
  const policy = policyOf(start, agent);
  const instructions = paragraphs(
    start.instructions,
    isUntrusted ? pointToInstructions(['AGENTS.md', 'CLAUDE.md'], surroundings) : undefined,
  );
  // The user's own may hold keys, so it stays in the environment.
  const { inline } = configs;
  const agentSettings = {
    ...(system_prompt && { prompt: `{file:${join(scratch, SYSTEM_PROMPT)}}` }),
    // Until the plugin turns it on, --agent falls back to the default agent.
    ...(own_agent && { disable: true }),
  };
  const ours = {
    // The plugin puts the agent in its place, so that without the plugin nothing runs.
    default_agent: policy.limits || policy.offered || own_agent ? SIGNS.unguarded : agent,
    plugin: [...listOf(inline.plugin), pathToFileURL(join(scratch, PLUGIN)).href],
    instructions: [...listOf(inline.instructions), ...(instructions ? [join(scratch, INSTRUCTIONS)] : [])],
    permission: hiddenTools(policy),
    experimental: { continue_loop_on_deny: true },
    ...((system_prompt || own_agent) && { agent: { [agent]: agentSettings } }),
    // Formatters and language servers run the repository's code.
    ...(!isUnrestricted(request) && { formatter: false, lsp: false }),
  };
  const config = [isUntrusted ? harmlessProjectConfig(configs) : {}, inline, ours].map(withRuleObject).reduce(merge);
  const npm = Object.entries(IMPATIENT_NPM).filter(([name]) => !(name in surroundings.env));
  const args = [
    // Without a title it asks the model for one. Only its log tells of retries.
    ...['run', '--format', 'json', '--title', 'subagent-cli', '--print-logs', '--log-level', 'ERROR'],
    ...(request.access === 'full' ? ['--auto'] : []),
    ...flag('--agent', own_agent),
    ...flag('--model', model),
    ...flag('--variant', effort),
    ...flag('--session', session?.id),
    ...(session?.mode === 'fork' ? ['--fork'] : []),
    ...attachments.map((path) => `--file=${path}`),
    ...arg,
  ];
  return {
    args,
    env: {
      ...Object.fromEntries(npm),
      [INLINE_CONFIG]: surroundings.env.OPENCODE_CONFIG_CONTENT ?? '',
      OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
      // Its stored logins outrank a key in the environment.
      ...(request.is_redirected && { OPENCODE_AUTH_CONTENT: '{}' }),
      ...(isUntrusted && { OPENCODE_DISABLE_PROJECT_CONFIG: '1' }),
    },
    files: {
      [PLUGIN]: pluginSource(
        policy,
        npm.map(([name]) => name),
      ),
      ...(instructions && { [INSTRUCTIONS]: instructions }),
      ...(system_prompt && { [SYSTEM_PROMPT]: system_prompt }),
    },
  };
}

function policyOf({ request: { cwd, access, options }, surroundings }: Start, agent: string): Policy {
  const policy = { cwd, agent, signs: SIGNS, offered: options.tools && toolNames(options.tools) };
  if (access === 'full') return policy;
  const rules = splitRules(options.allowed_tools);
  const grants = rules.flatMap((rule) => commandGrantOf(rule) ?? []);
  const commandsThat = (takeArguments: boolean): string[] =>
    grants.filter(({ takesArguments }) => takesArguments === takeArguments).map(({ command }) => command);
  const whole = toolNames(rules.filter((rule) => !commandGrantOf(rule)));
  const limits = {
    // A grant of a writing tool does not take it out of the workspace.
    granted: [...READING_TOOLS, ...whole.filter((name) => !WRITING_TOOLS.includes(name))],
    writingTools: access === 'edit' ? WRITING_TOOLS : [],
    folders: [cwd, ...(options.add_dir ?? []), surroundings.temp],
    commands: access === 'edit' ? [...(options.allow_command ?? []), ...commandsThat(true)] : [],
    exactCommands: commandsThat(false),
  };
  const offered = policy.offered && [
    ...policy.offered,
    ...toolNames(rules),
    ...(limits.commands.length > 0 ? [SHELL_TOOL] : []),
  ];
  return { ...policy, offered, limits };
}

/** This only spares the model calls that the plugin would refuse. */
function hiddenTools({ offered, limits }: Policy): Json {
  const hasCommands = limits && limits.commands.length + limits.exactCommands.length > 0;
  const usable = limits && [...limits.granted, ...limits.writingTools, ...(hasCommands ? [SHELL_TOOL] : [])];
  const hidden = HIDABLE_TOOLS.filter((tool) => [offered, usable].some((list) => list && !list.includes(tool)));
  return Object.fromEntries(hidden.map((tool) => [tool, 'deny']));
}

/** Where the project's config is off, its choice of model and what it forbids to read still count. */
function harmlessProjectConfig({ project }: Configs): Json {
  const rules = project.flatMap(({ permission }) => Object.entries(objectOf(objectOf(permission).read)));
  const refusals = rules.filter(([pattern, action]) => action !== 'allow' && !/\{(env|file):/.test(pattern));
  const model = settingOf(project, 'model');
  return {
    ...(model && !model.includes('{') && { model }),
    ...(refusals.length > 0 && { permission: { read: Object.fromEntries(refusals.map(([name]) => [name, 'deny'])) } }),
  };
}

/** `"permission": "deny"` is short for a rule on every tool, and would be lost in a merge. */
function withRuleObject(config: Json): Json {
  return typeof config.permission === 'string' ? { ...config, permission: { '*': config.permission } } : config;
}
