import type { Link } from './link.js';
import { CHANNELS, KEEP_MS, WITHDRAWN } from './protocol.js';

/** Returns the life of the worker that had taken the job first, if one had. */
export async function withdraw(link: Link, job: string): Promise<string | undefined> {
  const key = link.key('claim', job);
  const [, claim] = await Promise.all([link.redis.set(key, WITHDRAWN, 'PX', KEEP_MS, 'NX'), link.redis.get(key)]);
  return claim && claim !== WITHDRAWN ? claim : undefined;
}

/** After `cancel`, the worker still sends what there is. After `done` it forgets the job. */
export async function stop(link: Link, job: string, word: 'cancel' | 'done'): Promise<void> {
  const [life] = await Promise.all([withdraw(link, job), link.redis.set(link.key('stop', job), word, 'PX', KEEP_MS)]);
  if (life) await link.tell(CHANNELS.to(life), job);
}
