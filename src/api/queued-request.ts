import { ownAccess } from '../engine/nesting.js';
import { accessAsked, wantsBypass } from '../model/access.js';
import { misuse, SubagentError } from '../model/error.js';
import { without } from '../model/merge.js';
import { flagOf } from '../model/option.js';
import { isWithin } from '../model/path.js';
import type { Request } from '../model/request.js';
import { findRepository } from '../workspace/repository.js';
import { checkFiles } from './materials.js';
import type { Order, Prepared } from './request.js';

const INSTEAD = {
  permission_mode: 'Use --access',
  sandbox: 'Use --access',
  in_place: 'Leave it out; --apply lands the changes here',
} as const;

/** Only the worker knows which CLI an agent is, and what that supports. So nothing needs to be installed here. */
export async function prepareForQueue(whole: Order): Promise<Prepared> {
  const { agent, variables } = whole;
  const order = without(whole, ['setup', 'variables', 'isDry', 'earlier', 'hasExactTools']);
  const { options, cwd } = order;
  const unsupported = (what: string, action: string): SubagentError =>
    new SubagentError('unsupported', `--queue cannot honour ${what}`, action);
  if (ownAccess() !== 'full')
    throw misuse(`This is a worker with ${ownAccess()} access, which may not use a queue`, 'Leave --queue out');
  if (variables.names.length > 0)
    throw unsupported('--env, as no value may cross it', "Put it in `env` of the workers' profile");
  for (const [key, action] of Object.entries(INSTEAD)) if (key in options) throw unsupported(flagOf(key), action);
  const root = findRepository(cwd)?.root ?? cwd;
  const outside = options.add_dir?.find((folder) => !isWithin(root, folder));
  if (outside) throw unsupported(`--add-dir ${outside}, which is outside the repository`, 'Leave it out');
  if (options.files) await checkFiles(options.files, { attaches: () => false });
  const isBypassed = wantsBypass(options);
  if (isBypassed && options.access && options.access !== 'full')
    throw misuse(`--bypass contradicts --access ${options.access}`, 'Give only one of them');
  const access = accessAsked(options);
  const request: Request = {
    ...order,
    options: without(options, ['bypass', 'skip_permissions']),
    agent: agent.name,
    cli: 'text',
    executable: '',
    access,
    env: [],
  };
  if (isBypassed) request.options.access = access;
  if (options.pr) (await import('./remote.js')).checkPull(request);
  return { request, env: {} };
}
