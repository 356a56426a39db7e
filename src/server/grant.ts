// What a person allows by approving a task.
import { defined } from '../model/merge.js';
import type { Request } from '../model/request.js';
import { commandOf } from '../model/step.js';
import type { Task } from '../model/task.js';
import type { Grant, Helper, Powers } from './shapes.js';

type Mask = (text: string) => string;

export function grantOf(task: Task, mask: Mask): Grant | undefined {
  const { state, request, applies } = task;
  if ('behind' in state && state.behind) return undefined;
  const { verify, pr } = request.options;
  const [setup, others] = [commandOf(task, 'setup'), othersOf(task, mask)];
  return defined<Grant>({
    ...powersOf(request, mask),
    others: others.length > 0 ? others : undefined,
    setup: setup && mask(setup),
    verify: verify && mask(verify),
    applies,
    opens_pr: pr || undefined,
  });
}

/** Each has a profile of its own, which may allow more than the first agent's. */
function othersOf({ request, chain = [], reviewer, team }: Task, mask: Mask): Helper[] {
  const as = (role: Helper['role'], requests: (Request | undefined)[]): Helper[] =>
    requests.flatMap((one) => (one ? { role, agent: one.agent, ...powersOf(one, mask) } : []));
  const members = team?.roster?.filter(({ name }) => name !== team.member) ?? [];
  const fallbacks = chain.filter(({ agent }) => agent !== request.agent);
  return [
    ...as('fallback', fallbacks),
    ...as('reviewer', [reviewer]),
    ...members.flatMap((member) => [...as('member', member.chain), ...as('reviewer', [member.reviewer])]),
  ];
}

function powersOf({ custom, access, options }: Request, mask: Mask): Powers {
  const { model, isolation, allow_command = [], allowed_tools = [], add_dir = [], arg = [] } = options;
  const allowed = [...allow_command, ...allowed_tools, ...add_dir, ...arg].map(mask);
  return defined<Powers>({
    access: custom && access !== 'full' ? 'unenforced' : access,
    allowed: allowed.length > 0 ? allowed : undefined,
    model,
    isolation: isolation === 'none' ? undefined : isolation,
  });
}
