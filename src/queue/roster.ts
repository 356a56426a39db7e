import { type Access, isWider } from '../model/access.js';
import type { Demand, WorkerName } from '../model/lending.js';
import { bestEffort } from '../os/files.js';
import type { Link } from './link.js';
import { CHANNELS } from './protocol.js';

export interface Presence extends WorkerName {
  agents: string[];
  access: Access;
  max_parallel: number;
  running: number;
  /** It finishes what it has, and takes no more. */
  draining?: true;
  version: string;
}

/** It counts as live for `leaseMs`, by Redis's clock. */
export async function announce(link: Link, presence: Presence, leaseMs: number, isNews: boolean): Promise<void> {
  const { redis } = link;
  await Promise.all([
    redis.set(link.key('worker', presence.life), JSON.stringify(presence), 'PX', Math.round(leaseMs)),
    redis.sadd(link.key('workers'), presence.life),
    isNews && link.tell(CHANNELS.workers, ''),
  ]);
}

export async function leave(link: Link, life: string): Promise<void> {
  await Promise.all([link.redis.del(link.key('worker', life)), link.tell(CHANNELS.workers, '')]);
}

export async function liveWorkers(link: Link): Promise<Presence[]> {
  const lives = (await link.redis.smembers(link.key('workers'))).sort();
  const texts = lives.length > 0 ? await link.redis.mget(lives.map((life) => link.key('worker', life))) : [];
  const gone = lives.filter((_, index) => !texts[index]);
  if (gone.length > 0) await link.redis.srem(link.key('workers'), gone);
  return texts.flatMap((text) => (text && bestEffort(() => JSON.parse(text) as Presence)) || []);
}

export function fitting(workers: Presence[], { agent, access }: Demand): Presence[] {
  return workers.filter(
    (worker) => !worker.draining && worker.agents.includes(agent) && !isWider(access, worker.access),
  );
}

/** Why nobody can take such a task, if that is so. */
export function whyUnserved(workers: Presence[], demand: Demand): string | undefined {
  if (fitting(workers, demand).length > 0) return undefined;
  const { queue, agent, access } = demand;
  return `No live worker of the queue ${queue} takes ${agent} with ${access} access. Start one: subagent-cli worker --queue ${queue} --agent ${agent} --access ${access}`;
}
