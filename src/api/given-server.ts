import type { Adapter } from '../adapters/adapter.js';
import { isServerVariable, namesServer } from '../config/model-server.js';

const vendorOf = (name: string): string | undefined => name.split('_')[0];

/**
 * The variables of `--env` or of a plan that a CLI may take its server from. They go to every agent of a task, so only
 * its own config counts, and the vendors whose `keys` it gets. A custom command, which has no `builtIn`, may read any.
 */
export function serversIn(
  given: Record<string, string>,
  builtIn: string | undefined,
  { endpointVariables }: Adapter,
  keys: string[],
): string[] {
  const vendors = keys.map(vendorOf);
  return Object.keys(given).filter(
    (name) =>
      endpointVariables.includes(name) ||
      (isServerVariable(name) && (!builtIn || vendors.includes(vendorOf(name)))) ||
      (vendorOf(name) === builtIn?.toUpperCase() && namesServer(given[name] as string)),
  );
}
