import type { Adapter } from '../adapters/adapter.js';
import { ownAccess, ownFolder } from '../engine/nesting.js';
import { type Access, isWider } from '../model/access.js';
import { SubagentError } from '../model/error.js';
import { flagOf } from '../model/option.js';
import type { AgentOptions } from '../model/options.js';
import { isWithin } from '../model/path.js';
import type { Request } from '../model/request.js';
import { currentFolder, rootOf } from './select.js';

function refuse(detail: string, action: string): never {
  throw new SubagentError('invalid_usage', detail, action);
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
  const access = options.access ?? own?.levels[0] ?? (ceiling === 'read' ? 'read' : 'edit');
  const grant = adapter.writingGrant(options);
  if (access === 'read' && grant) {
    const key = adapter.writingGrant({ allowed_tools: options.allowed_tools }) ? 'allowed_tools' : 'tools';
    refuse(
      `${flagOf(key)} ${grant} could change files, which --access read forbids`,
      'Leave it out, or use --access edit',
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
  const root = rootOf(ownFolder() ?? currentFolder());
  if (!isWithin(root, folder))
    refuse(`This is a worker with ${ownAccess()} access, and this could write in ${folder}`, `Work in ${root}`);
}

function uncheckedOption(options: AgentOptions, grant: string | undefined): string | undefined {
  const key = (['allow_command', 'arg', 'add_dir', 'verify', 'setup', 'image'] as const).find((name) => options[name]);
  return grant ? '--allowed-tools' : key && flagOf(key);
}
