import { without } from '../model/merge.js';
import { findExecutable } from '../os/executable.js';

export function findGh(): string | undefined {
  return findExecutable('gh', process.env);
}

/** gh would hand an enterprise token to any host, so that is kept for the one in GH_HOST. */
export function environmentFor(host: string | undefined): NodeJS.ProcessEnv {
  const isChosen = host !== undefined && host === process.env.GH_HOST?.toLowerCase();
  return isChosen ? process.env : without(process.env, ['GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN']);
}
