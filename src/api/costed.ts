import { COSTED_FORMATS } from '../adapters/readers.js';
import { SubagentError } from '../model/error.js';
import type { Request } from '../model/request.js';
import type { Member, Seat } from '../model/team.js';

interface Agents extends Pick<Member, 'chain' | 'reviewer'>, Pick<Seat, 'roster'> {
  team?: Seat;
}

/** For `--max-cost`: the agents of one task. */
export function checkCosts({ chain, reviewer, team, roster = team?.roster }: Agents): void {
  for (const member of roster ?? []) checkCosts(member);
  for (const request of [...chain, reviewer ?? []].flat()) checkCosted(request);
}

function checkCosted({ agent, cli, price, is_redirected, options }: Request): void {
  // Only its worker knows. If no cost comes back, the group stops then.
  if (options.queue) return;
  if (price ? cli !== 'text' : COSTED_FORMATS.includes(cli) && !is_redirected) return;
  const action = cli === 'text' ? 'Use --max-parallel or --timeout' : `Give ${agent} a \`price\` in the config`;
  throw new SubagentError('unsupported', `${agent} reports no cost, so --max-cost cannot be kept`, action);
}
