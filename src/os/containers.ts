import { capture } from './capture.js';

export const CONTAINER_LABEL = 'subagent-cli';

/** By the attempt's marker, since a name could be somebody else's. `undefined` if the engine does not answer. */
export async function findContainers(engine: string, marker: string): Promise<string[] | undefined> {
  const command = [engine, 'ps', '--all', '--quiet', `--filter=label=${CONTAINER_LABEL}=${marker}`];
  const listed = await capture(command).catch(() => undefined);
  return listed?.ok ? (listed.stdout.match(/^[\da-f]{12,}$/gm) ?? []) : undefined;
}

/** A container outlives its client. Despite `run --rm`, the unnamed volumes of its image would outlive this. */
export async function removeContainers(engine: string, marker: string): Promise<void> {
  const ids = await findContainers(engine, marker);
  if (ids?.length) await capture([engine, 'rm', '--force', '--volumes', ...ids]);
}
