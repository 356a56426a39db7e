// Values that a CLI would pass over without a word.
import { SubagentError } from '../model/error.js';
import type { Request } from '../model/request.js';

export function checkEffort({ cli, options: { effort } }: Request, levels: string[]): void {
  if (effort === undefined || levels.includes(effort)) return;
  throw new SubagentError('invalid_usage', `${cli} has no --effort ${effort}`, `Use one of ${levels.join(', ')}`);
}

/** For a flag that the CLI splits at commas, to go on without the paths that it then cannot find. */
export function refuseCommas(cli: string, paths: string[] = []): void {
  const path = paths.find((one) => one.includes(','));
  if (path === undefined) return;
  throw new SubagentError('unsupported', `${cli} cannot take a path with a comma: ${path}`, 'Use another path');
}
