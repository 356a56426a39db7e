import { capture } from './capture.js';

export const CONTAINER_LABEL = 'subagent-cli';

/** A container outlives its client. It is found by the attempt's marker, since a name could be somebody else's. */
export async function removeContainers(engine: string, marker: string): Promise<void> {
  const listed = await capture([engine, 'ps', '--all', '--quiet', `--filter=label=${CONTAINER_LABEL}=${marker}`]);
  const ids = listed.stdout.match(/^[\da-f]{12,}$/gm);
  if (ids) await capture([engine, 'rm', '--force', ...ids]);
}
