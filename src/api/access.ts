import { realpathSync } from 'node:fs';
import type { Adapter } from '../adapters/adapter.js';
import { splitRules } from '../adapters/arguments.js';
import { ownAccess, ownFolder } from '../engine/nesting.js';
import { type Access, isWider } from '../model/access.js';
import { SubagentError } from '../model/error.js';
import { flagOf } from '../model/option.js';
import type { AgentOptions } from '../model/options.js';
import { isWithin } from '../model/path.js';
import type { Request } from '../model/request.js';
import { bestEffort } from '../os/files.js';
import { currentFolder, rootOf } from './select.js';

function refuse(detail: string, action: string): never {
  throw new SubagentError('invalid_usage', detail, action);
}

function levelAsked(adapter: Adapter, options: AgentOptions): Access {
  return options.access ?? adapter.ownSwitch(options)?.levels[0] ?? (ownAccess() === 'read' ? 'read' : 'edit');
}

/** Under `read`, a list of tools that was made for any level keeps those that change nothing. */
export function withToolsForLevel(adapter: Adapter, options: AgentOptions): AgentOptions {
  if (!options.tools || levelAsked(adapter, options) !== 'read') return options;
  const tools = splitRules(options.tools).filter((tool) => !adapter.writingGrant({ tools: [tool] }));
  // With none left the list stays whole, and is refused.
  return tools.length > 0 ? { ...options, tools } : options;
}

/** The level in force, once every option that bears on it agrees. */
export function decideAccess(
  adapter: Adapter,
  options: AgentOptions,
  { custom, leading_args = [] }: Pick<Request, 'custom' | 'leading_args'>,
): Access {
  const own = adapter.ownSwitch(options);
  if (own && options.access && !own.levels.includes(options.access)) {
    refuse(`${own.typed} contradicts --access ${options.access}`, 'Give only one of them');
  }
  const ceiling = ownAccess();
  const access = levelAsked(adapter, options);
  const grant = adapter.writingGrant(options);
  if (access === 'read' && grant) {
    const key = adapter.writingGrant({ allowed_tools: options.allowed_tools }) ? 'allowed_tools' : 'tools';
    refuse(
      `${flagOf(key)} ${grant} could change files, which --access read forbids`,
      `${key === 'tools' ? 'Give --tools that only read' : 'Leave it out'}, or use --access edit`,
    );
  }
  if (access === 'read' && options.allow_command?.length)
    refuse('--allow-command could change files, which --access read forbids', 'Leave it out, or use --access edit');
  if (custom && ceiling !== 'full')
    refuse(
      `This is a worker with ${ceiling} access, and a custom command cannot be held to that`,
      'Use a built-in agent',
    );
  const widening = [...leading_args, ...(options.arg ?? [])].find((arg) => adapter.wideningArgs.test(arg));
  if (access !== 'full' && widening) {
    refuse(
      `The argument ${widening} could widen --access ${access}`,
      "Use subagent-cli's own option for that, or --access full",
    );
  }
  const excess = isWider(access, ceiling)
    ? `--access ${access}`
    : ceiling === 'full'
      ? undefined
      : uncheckedOption(options, grant);
  if (excess) {
    refuse(
      `This is a worker with ${ceiling} access, and ${excess} could give its own worker more`,
      `Leave ${excess} out`,
    );
  }
  return access;
}

/** A worker has files written only in the checkout where it was started. */
export function checkOwnFolder(folder: string): void {
  if (ownAccess() === 'full') return;
  const realOf = (path: string): string => bestEffort(() => realpathSync.native(path)) ?? path;
  const root = rootOf(realOf(ownFolder() ?? currentFolder()));
  if (!isWithin(root, realOf(folder)))
    refuse(`This is a worker with ${ownAccess()} access, and this could write in ${folder}`, `Work in ${root}`);
}

function uncheckedOption(options: AgentOptions, grant: string | undefined): string | undefined {
  const key = (['allow_command', 'arg', 'add_dir', 'verify', 'setup', 'image'] as const).find((name) => options[name]);
  return grant ? '--allowed-tools' : key && flagOf(key);
}
