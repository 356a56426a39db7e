import type { Link } from './link.js';
import { CHANNELS, KEEP_MS, WITHDRAWN } from './protocol.js';

/** It has no effect where a worker has taken the job first. */
export async function withdraw(link: Link, job: string): Promise<void> {
  await link.redis.set(link.key('claim', job), WITHDRAWN, 'PX', KEEP_MS, 'NX');
}

/** After `cancel`, the worker still sends what there is. After `done` it forgets the job. */
export async function stop(link: Link, job: string, word: 'cancel' | 'done'): Promise<void> {
  // All at once, as the connection may be about to close. Every worker hears it, and one has that job.
  await Promise.all([
    withdraw(link, job),
    link.redis.set(link.key('stop', job), word, 'PX', KEEP_MS),
    link.tell(CHANNELS.jobs, job),
  ]);
}
